package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs every SQL example of the manual as it is printed, but for its addresses, files and times. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class ManualIT {
    private static final String DATABASE = "manual";
    private static final String TRINO_PAGE = "docs/trino.md";

    @TempDir
    private static Path files;

    private final Streamhouse house = Shared.streamhouse();
    private FlinkJdbc flink;

    @BeforeAll
    static void openShop() throws IOException {
        Shared.postgres().createDatabase(DATABASE);
        Shared.postgres().execute(DATABASE, Manual.section("before", "postgres").toArray(String[]::new));
        Shared.mysql().createDatabase(DATABASE);
        Shared.mysql().execute(DATABASE, Manual.section("before", "mysql").toArray(String[]::new));
        Stream.of("pg.public.orders", "clicks", "shop.orders")
                .forEach(topic -> Shared.kafka().createTopic(topic, 1));
        try (KafkaProducer<String, String> producer = Shared.kafka().producer(Map.of())) {
            KafkaBroker.await(
                    producer.send(new ProducerRecord<>("clicks", "{\"page\": \"/\", \"seen\": 1700000000000}")));
        }
        Files.writeString(files.resolve("token"), Shared.streamhouse().token());
        Shout.writeJar(files.resolve("function.jar"));
    }

    @AfterAll
    static void closeShop() {
        Shared.streamhouse().sql("DROP SOURCE IF EXISTS shop");
    }

    static List<String> pages() throws IOException {
        // Flink's go last, since ERASE would wait for their moments to expire.
        return Manual.pages().stream()
                .filter(page -> !page.equals(TRINO_PAGE))
                .sorted(Comparator.comparing(page -> page.contains("flink")))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyExampleRuns(String page) throws SQLException {
        List<Manual.Example> examples = Manual.examples(page);
        boolean ownShop =
                examples.stream().anyMatch(example -> example.statement().contains("CREATE SOURCE shop"));
        house.sql(
                ownShop
                        ? "DROP SOURCE IF EXISTS shop"
                        : "CREATE SOURCE IF NOT EXISTS shop FROM POSTGRES '"
                                + Shared.postgres().url(DATABASE) + "'; SYNC shop TO WARM");
        try {
            Manual.section("before", page).forEach(statement -> house.sql(statement));
            for (Manual.Example example : examples) {
                String statement = here(example.statement());
                assertThatCode(() -> run(example.engine(), statement))
                        .as(statement)
                        .doesNotThrowAnyException();
            }
        } finally {
            if (flink != null) {
                flink.close();
            }
            Manual.section("after", page).forEach(statement -> house.sql(statement));
            Manual.section("after", "each").forEach(statement -> house.sql(statement));
            if (ownShop) {
                closeShop();
            }
        }
    }

    @Test
    @Tag("trino")
    void everyExampleForTrinoRuns() throws SQLException {
        everyExampleRuns(TRINO_PAGE);
    }

    private String here(String statement) {
        String now = house.sql("SELECT strftime(now(), '%Y-%m-%d %H:%M:%S.%g')").value();
        return statement
                .replaceAll("postgresql://[^']*", Shared.postgres().url(DATABASE))
                .replaceAll("mysql://[^']*", Shared.mysql().url(DATABASE))
                .replaceAll("kafka://[^/]*", "kafka://" + Shared.kafka().address())
                .replace(
                        "https://hooks.example.com",
                        "http://" + Shared.webhooks().address())
                .replace("http://127.0.0.1:7480", house.url().toString())
                .replace("/run/secrets/streamhouse", files.resolve("token").toString())
                .replace("/opt/functions/geo.jar", files.resolve("function.jar").toString())
                .replace("com.example.GeoHash", Shout.class.getName())
                .replace("crm.public.customers", "house.shop.customers")
                .replaceAll("'2031-[-\\d :]+( UTC)?'", "'" + now + "$1'");
    }

    private void run(String engine, String statement) throws Exception {
        switch (engine) {
            case "" -> runInStreamhouse(statement);
            case "flink" -> runInFlink(statement, "batch");
            case "flink-streaming" -> runInFlink(statement, "streaming");
            case "trino" -> SharedTrino.get().query(statement);
            case "mysql" -> Shared.mysql().execute(DATABASE, statement);
            default -> throw new AssertionError("No engine is called " + engine);
        }
    }

    private void runInStreamhouse(String statement) throws Exception {
        if (!statement.matches("(?s)(\\s*--[^\n]*\n)*\\s*SUBSCRIBE .*")) {
            house.sql(statement);
            return;
        }
        HttpRequest request = house.authorized("/v1/sql")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(
                        new ObjectMapper().writeValueAsString(Map.of("query", statement))))
                .build();
        try (Stream<String> events = HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofLines())
                .body()) {
            assertThat(events.filter(line -> line.contains("{")).findFirst().orElseThrow())
                    .contains("columns");
        }
    }

    /** A streaming query has no end, so it is only planned. */
    private void runInFlink(String statement, String mode) throws SQLException {
        flink = flink == null ? new FlinkJdbc(house) : flink;
        flink.execute("SET 'execution.runtime-mode' = '" + mode + "'");
        if (statement.contains("CREATE ")) {
            flink.execute(statement);
        } else {
            flink.rows(mode.equals("batch") ? statement : "EXPLAIN " + statement);
        }
    }
}
