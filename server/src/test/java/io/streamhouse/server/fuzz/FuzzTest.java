package io.streamhouse.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer on every target. It takes over its process, so it gets one of its own. */
class FuzzTest {
    private static final int RUNS = Integer.getInteger("streamhouse.fuzz.runs", 8_000);
    private static final int SEED = Integer.getInteger("streamhouse.fuzz.seed", 1);

    /** Instrumenting more would only slow the start. */
    private static final String WATCHED = Stream.of(
                    "sql.syntax.*",
                    "sql.temporal.*",
                    "sql.kql.*",
                    "sql.promql.*",
                    "sql.promql.series.*",
                    "server.prometheus.*",
                    "server.postgres.*",
                    "server.redis.*",
                    "server.load.*",
                    "server.fuzz.*",
                    "catalog.engine.*",
                    "catalog.feed.*",
                    "catalog.table.RowCodec",
                    "connectors.cdc.postgres.log.*",
                    "connectors.cdc.mysql.statement.*")
            .map(name -> "io.streamhouse." + name)
            .collect(Collectors.joining(":"));

    @Test
    void everyInputGivesAResultOrAClearError(@TempDir Path directory) throws IOException, InterruptedException {
        // A list, since the order of a folder's files differs between machines, and so would the run.
        StringJoiner inputs = new StringJoiner(",", "-seed_inputs=", "");
        for (int target = 0; target < Targets.ALL.size(); target++) {
            List<byte[]> seeds = Targets.ALL.get(target).seeds();
            for (int index = 0; index < seeds.size(); index++) {
                byte[] seed = seeds.get(index);
                Path input = Files.write(
                        directory.resolve(target + "-" + index),
                        ByteBuffer.allocate(1 + seed.length)
                                .put((byte) target)
                                .put(seed)
                                .array());
                inputs.add(input.toString());
            }
        }
        Path findings = Files.createDirectories(Path.of("target", "fuzz")).toAbsolutePath();
        Path log = findings.resolve("jazzer.log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx1g",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-OmitStackTraceInFastThrow",
                        "-Djava.io.tmpdir=" + directory,
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Targets.class.getName(),
                        "--instrumentation_includes=" + WATCHED,
                        // Compared numbers become inputs, and its count of allocated bytes varies.
                        "--instrumentation_excludes=" + Targets.class.getName(),
                        "--custom_hook_includes=" + WATCHED,
                        "--keep_going=20",
                        "-seed=" + SEED,
                        "-runs=" + RUNS,
                        "-max_len=1024",
                        "-len_control=0",
                        "-timeout=60",
                        "-reload=0",
                        inputs.toString())
                .directory(findings.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = jazzer.waitFor();
            String output = Files.readString(log, StandardCharsets.ISO_8859_1);
            String found = output.lines()
                    .filter(line -> line.startsWith("== Java Exception"))
                    .collect(Collectors.joining("\n"));
            assertThat(found)
                    .as("findings, whose traces and inputs are in " + findings)
                    .isEmpty();
            assertThat(status).as("Jazzer's exit status; see " + log).isZero();
            assertThat(output).contains("Done " + RUNS + " runs");
        } finally {
            jazzer.destroyForcibly();
        }
    }
}
