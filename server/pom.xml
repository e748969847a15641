<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.streamhouse</groupId>
    <artifactId>streamhouse</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>streamhouse-server</artifactId>
  <description>Protocols, the reconciler, the embedded runtime and the command line.</description>

  <properties>
    <jline.version>4.6.0</jline.version>
    <tarball.skip>false</tarball.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>2.17.0</version>
    </dependency>
    <!-- Named again to come first: inherited dependencies come last, and fluss-server bundles an older slf4j. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.17</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-catalog-service</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-sql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-tiering-service</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-jobs</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-sandbox</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.fluss</groupId>
      <artifactId>fluss-server</artifactId>
      <version>${fluss.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
      <version>3.9.4</version>
      <exclusions>
        <exclusion>
          <groupId>ch.qos.logback</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <!-- Only for TLS, and the server listens on loopback. -->
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-tcnative-boringssl-static</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.dropwizard.metrics</groupId>
      <artifactId>metrics-core</artifactId>
      <version>4.2.39</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>${flink.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-runtime-web</artifactId>
      <version>${flink.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-sql-gateway</artifactId>
      <version>${flink.version}</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-client</artifactId>
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>4.30.2</version>
    </dependency>
    <dependency>
      <groupId>io.airlift</groupId>
      <artifactId>aircompressor</artifactId>
      <version>2.0.2</version>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.4.0</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-reader</artifactId>
      <version>${jline.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal-jni</artifactId>
      <version>${jline.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-slf4j2-impl</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>jul-to-slf4j</artifactId>
      <version>2.0.17</version>
    </dependency>
    <dependency>
      <groupId>io.streamhouse</groupId>
      <artifactId>streamhouse-storage</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>flight-sql</artifactId>
      <version>${arrow.version}</version>
      <exclusions>
        <!-- Only for TLS, which this port lacks. -->
        <exclusion>
          <groupId>io.netty</groupId>
          <artifactId>netty-tcnative-boringssl-static</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- In the version of the Netty that Arrow brings. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-redis</artifactId>
      <version>4.1.119.Final</version>
    </dependency>
    <!-- Arrow would bring an older one than commons-compress is built on. -->
    <dependency>
      <groupId>commons-codec</groupId>
      <artifactId>commons-codec</artifactId>
      <version>1.19.0</version>
      <scope>runtime</scope>
    </dependency>
    <!-- DuckDB's driver hands its batches over through this. -->
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-c-data</artifactId>
      <version>${arrow.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>flight-sql-jdbc-driver</artifactId>
      <version>${arrow.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest><addDefaultImplementationEntries>true</addDefaultImplementationEntries></manifest>
          </archive>
        </configuration>
      </plugin>
      <!-- Not a dependency: the client holds another version of JLine. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.flink</groupId>
                  <artifactId>flink-sql-client</artifactId>
                  <version>${flink.client.version}</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <id>distribution</id>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <target>
                <property name="home" location="${project.build.directory}/streamhouse"/>
                <!-- Maven's order, but slf4j-api first: the Fluss jars bundle an older one. -->
                <union id="jars">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <name name="**/slf4j-api-*.jar" handledirsep="true"/>
                  </restrict>
                  <file file="${project.build.directory}/${project.build.finalName}.jar"/>
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <name name="**/*.jar" handledirsep="true"/>
                  </restrict>
                </union>
                <!-- Removed, not overwritten, so that a server that is running keeps the jars it has open. -->
                <delete dir="${home}" quiet="true"/>
                <copy todir="${home}/lib" flatten="true"><resources refid="jars"/></copy>
                <pathconvert property="order" refid="jars" pathsep="${line.separator}"><flattenmapper/></pathconvert>
                <echo file="${home}/lib/classpath" message="${order}${line.separator}"/>
                <copy tofile="${home}/flink/client/flink-sql-client.jar" file="${project.build.directory}/dependency/flink-sql-client-${flink.client.version}.jar"/>
                <copy todir="${home}/flink" file="${project.basedir}/../connectors/flink/target/streamhouse-flink-connector-${project.version}.jar"/>
                <copy tofile="${home}/flink/streamhouse-example-job.jar" file="${project.basedir}/../jobs/target/streamhouse-jobs-${project.version}-example.jar"/>
                <copy todir="${home}/bin" file="${project.basedir}/src/main/bin/streamhouse"/>
                <chmod file="${home}/bin/streamhouse" perm="755"/>
                <copy todir="${home}">
                  <fileset dir="${project.basedir}/.." includes="LICENSE README.md docs/**"/>
                </copy>
                <touch file="${home}/.built" datetime="${maven.build.timestamp}" pattern="yyyy-MM-dd'T'HH:mm:ssX"/>
              </target>
            </configuration>
          </execution>
          <execution>
            <id>tarball</id>
            <phase>package</phase>
            <goals><goal>run</goal></goals>
            <configuration>
              <skip>${tarball.skip}</skip>
              <target>
                <tar destfile="${project.build.directory}/streamhouse-${project.version}.tar.gz" compression="gzip" longfile="posix">
                  <tarfileset dir="${project.build.directory}/streamhouse" prefix="streamhouse-${project.version}" includes="bin/*" filemode="755"/>
                  <tarfileset dir="${project.build.directory}/streamhouse" prefix="streamhouse-${project.version}" excludes="bin/* .built"/>
                </tar>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
