# The image of every role and of the command line. The stage "trino" is Trino with the plug-in.

FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    ./mvnw -B --no-transfer-progress -Dmaven.test.skip -Dtarball.skip -pl server -am package

FROM eclipse-temurin:25-jdk AS trino-jdk

FROM build AS trino-build
COPY --from=trino-jdk /opt/java/openjdk /opt/trino-jdk
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    TRINO_JAVA_HOME=/opt/trino-jdk connectors/trino/build

FROM trinodb/trino:483 AS trino
COPY --from=trino-build /source/connectors/trino/target/streamhouse /usr/lib/trino/plugin/streamhouse

FROM eclipse-temurin:17-jre AS streamhouse
RUN groupadd --gid 10001 streamhouse \
    && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /tmp streamhouse \
    && install -d -o 10001 -g 10001 /var/lib/streamhouse
COPY --from=build /source/server/target/streamhouse /opt/streamhouse
ENV PATH=/opt/streamhouse/bin:$PATH STREAMHOUSE_DATA=/var/lib/streamhouse
USER 10001:10001
VOLUME /var/lib/streamhouse
EXPOSE 7480 7481 7482 7485
ENTRYPOINT ["streamhouse"]
CMD ["--help"]
