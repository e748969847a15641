package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.sandbox.Program;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example's jar, deployed by Flink's own command line, which has Flink and the connector's jar alone. */
class ExampleJobIT {
    private static final Pattern SUBMITTED = Pattern.compile("submitted with JobID ([0-9a-f]{32})");

    private final Streamhouse house = Shared.streamhouse();
    private final String cluster = "127.0.0.1:" + (house.url().getPort() + 4);

    @TempDir
    private Path folder;

    @Test
    void countsEachChangeOnceAcrossASavepointAndANewParallelism() throws IOException {
        house.sql("""
                CREATE SCHEMA example;
                CREATE TABLE example.orders (PRIMARY KEY (id)) WITH (warm = '1h') AS
                    SELECT range AS id, 's' || range % 7 AS status FROM range(10000);
                CREATE TABLE example.counts (status TEXT PRIMARY KEY, n BIGINT);
                SYNC example TO WARM;
                UPDATE example.orders SET status = NULL WHERE id < 10""");
        String job = deploy("-p", "2");
        awaitRightCounts();
        house.sql("UPDATE example.orders SET status = 'paid' WHERE id % 3 = 0");
        String savepoint = stop(job);

        house.sql("""
                DELETE FROM example.orders WHERE status = 's1';
                SYNC example TO COLD;
                UPDATE example.orders SET status = 'sent' WHERE id % 5 = 0""");
        job = deploy("-p", "3", "-s", savepoint);
        awaitRightCounts();
        house.sql("TRUNCATE example.orders; INSERT INTO example.orders VALUES (1, 'paid')");
        awaitRightCounts();
        stop(job);
        house.sql("DROP SCHEMA example CASCADE");
    }

    private void awaitRightCounts() {
        List<List<String>> expected = house.sql(
                        "SELECT status, count(*) FROM example.orders WHERE status IS NOT NULL GROUP BY 1 ORDER BY 1")
                .rows();
        Await.untilAsserted(
                "the counts are those of the query",
                () -> assertThat(house.sql("FROM example.counts ORDER BY 1").rows())
                        .isEqualTo(expected));
    }

    private String deploy(String... options) throws IOException {
        Files.writeString(folder.resolve("config.yaml"), "parallelism.default: 1\n");
        Path token = Files.writeString(folder.resolve("token"), house.token());
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // As Flink's own script gives them.
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                "--add-opens=java.base/java.time=ALL-UNNAMED",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                String.join(File.pathSeparator, FlinkJarIT.flinkAndConnector()),
                "org.apache.flink.client.cli.CliFrontend",
                "run",
                "--detached",
                "-m",
                cluster));
        command.addAll(List.of(options));
        command.addAll(List.of(
                Distribution.file("flink/streamhouse-example-job.jar").toString(),
                house.url().toString(),
                token.toString()));
        command.addAll(List.of("example", "orders", "status", "example", "counts"));
        String output = Program.start(command, Map.of("FLINK_CONF_DIR", folder.toString()), "KILL")
                .finish(Duration.ofMinutes(2));
        Matcher submitted = SUBMITTED.matcher(output);
        assertThat(submitted.find()).as(output).isTrue();
        return submitted.group(1);
    }

    /** Gives the savepoint's location. */
    private String stop(String job) {
        String body = Json.write(Map.of("targetDirectory", folder.toUri().toString()));
        String request = call(rest("/jobs/" + job + "/stop").POST(HttpRequest.BodyPublishers.ofString(body)))
                .path("request-id")
                .asText();
        HttpRequest.Builder status = rest("/jobs/" + job + "/savepoints/" + request);
        Await.until("the job has stopped", () -> call(status).hasNonNull("operation"));
        JsonNode outcome = call(status).path("operation");
        assertThat(outcome.hasNonNull("location")).as("%s", outcome).isTrue();
        return outcome.path("location").asText();
    }

    private HttpRequest.Builder rest(String path) {
        return HttpRequest.newBuilder(URI.create("http://" + cluster + path));
    }

    private JsonNode call(HttpRequest.Builder request) {
        return Json.read(house.send(request).body(), JsonNode.class);
    }
}
