package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The connector's jar, in a process that has Flink and nothing else of Streamhouse's. */
class FlinkJarIT {
    /** What Flink's own distribution holds. */
    private static final String OF_FLINK =
            "(flink-|slf4j-api|commons-(cli|io|lang3|text|math3|collections|compress)-|kryo|minlog"
                    + "|objenesis|reflectasm|javassist|snappy-java|lz4-java|async-profiler|snakeyaml-engine|icu4j).*";

    @Test
    void aJobReadsAllTablesAtOneMomentAlsoAfterAFailover(@TempDir Path folder) throws IOException {
        Streamhouse house = Shared.streamhouse();
        house.sql("""
                CREATE SCHEMA jar;
                CREATE TABLE jar.a (PRIMARY KEY (id)) WITH (warm = '1h') AS SELECT range AS id, 1 AS n FROM range(1000);
                CREATE TABLE jar.b (PRIMARY KEY (id)) WITH (warm = '1h', lake = 'paimon') AS SELECT * FROM jar.a;
                SYNC jar TO WARM;
                UPDATE jar.a SET n = 2 WHERE id < 10;
                UPDATE jar.b SET n = 3 WHERE id < 10""");
        List<String> classPath = flinkAndConnector();
        classPath.add(
                Distribution.checkout().resolve("e2e-tests/target/test-classes").toString());
        String output = Program.start(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "-Djava.io.tmpdir=" + folder,
                                "-cp",
                                String.join(File.pathSeparator, classPath),
                                FlinkUser.class.getName(),
                                house.url().toString(),
                                Files.writeString(folder.resolve("token"), house.token() + "\n")
                                        .toString()),
                        Map.of(),
                        "KILL")
                .finish(Duration.ofMinutes(3));
        assertThat(output)
                .contains("failed over: true", "sums: +I[1010, 1020, 1020]")
                .doesNotContain(house.token());
        assertThat(house.sql("SELECT max(n) FROM jar.b").number()).isZero();
        // The schema stays. The program has left its moment to lapse, and once these tables were dropped, any ERASE
        // would wait minutes for that.
    }

    @Test
    void theJarHoldsNoClassUnderAnotherProjectsName() throws IOException {
        try (JarFile jar = new JarFile(connector().toFile())) {
            assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.startsWith("io/streamhouse/"));
        }
    }

    /** The class path of a Flink installation that has been given the connector. */
    static List<String> flinkAndConnector() throws IOException {
        List<String> classPath = new ArrayList<>(List.of(connector().toString()));
        Files.readAllLines(Distribution.file("lib/classpath")).stream()
                .filter(jar -> jar.matches(OF_FLINK))
                .forEach(jar -> classPath.add(Distribution.file("lib/" + jar).toString()));
        return classPath;
    }

    private static Path connector() throws IOException {
        try (Stream<Path> files = Files.list(Distribution.file("flink"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("streamhouse-flink-connector-"))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
