package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What history keeps of a source's tables, and what it lets go. */
class KeptHistoryIT {
    private static final String ROWS = "SELECT id, note FROM t";

    @Test
    void truncatesACopyAndAnotherLakeKeepThePast() {
        try (Replica replica = new Replica(
                "CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (1, 'copied'), (2, 'copied')")) {
            replica.start();
            Map<String, List<List<String>>> states = new LinkedHashMap<>();
            Consumer<String> change = statement -> {
                replica.write(statement);
                states.put(now(replica), replica.inSource(ROWS + " ORDER BY id"));
            };
            change.accept("UPDATE t SET note = 'updated' WHERE id = 1");
            replica.sql("SYNC $source TO COLD; ALTER SOURCE $source PAUSE");
            // Read as a backlog, these are in one cut.
            change.accept("INSERT INTO t VALUES (3, 'last'); UPDATE t SET note = 'last' WHERE id = 2");
            change.accept("UPDATE t SET note = 'never seen'; TRUNCATE t; INSERT INTO t VALUES (1, 'between')");
            change.accept("TRUNCATE t");
            change.accept("INSERT INTO t VALUES (1, 'after')");
            replica.sql("ALTER SOURCE $source RESUME; SYNC $source");
            assertStates(replica, states);

            replica.sql("RESYNC TABLE t");
            change.accept("ALTER TABLE t ADD COLUMN n int DEFAULT 5; UPDATE t SET note = 'altered'");
            replica.sql("SYNC $source TO WARM; ALTER TABLE t SET (lake = 'paimon'); SYNC $source TO WARM");
            change.accept("DELETE FROM t");
            replica.sql("SYNC $source TO COLD");
            assertStates(replica, states);
            assertThat(replica.system("history_volumes", "t", "lake")).contains("iceberg", "paimon");
            assertThat(replica.sql("FROM \"t$history\" WHERE note = 'never seen'")
                            .rows())
                    .isEmpty();
            String unknown = replica.system("history_gaps", "t", "gap_from").get(0);
            assertThat(replica.refusal(ROWS + " FOR SYSTEM_TIME AS OF TIMESTAMPTZ '" + unknown + "'")
                            .getMessage())
                    .contains("gap");
        }
    }

    @Test
    void retentionDeletesFiles() {
        try (Replica replica =
                new Replica("CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (1, 'old')")) {
            replica.start();
            String before = now(replica);
            replica.write("UPDATE t SET note = 'new'");
            replica.sql("SYNC $source TO COLD");
            Path volume =
                    Path.of(replica.system("history_volumes", "t", "location").get(0));
            assertThat(volume).isNotEmptyDirectory();

            replica.sql("ALTER SOURCE $source SET (history = '1s')");
            Await.until("the volume is deleted", () -> !Files.exists(volume));
            assertThat(replica.sql("SELECT note FROM \"t$history\"").column("note"))
                    .containsExactly("new");
            replica.sql("ALTER SOURCE $source SET (history = '90d')");
            assertThat(replica.refusal(ROWS + " FOR SYSTEM_TIME AS OF TIMESTAMP '" + before + "'")
                            .code())
                    .isEqualTo("TIME_NOT_KEPT");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void anErasedKeyIsInNoFile(String lake) {
        // Short enough to stay whole in statistics, and the greatest key, so that it is in them.
        String secret = "z" + UUID.randomUUID().toString().substring(0, 12);
        try (Replica replica = new Replica(
                "CREATE TABLE t (id text PRIMARY KEY, note text); INSERT INTO t SELECT g, 'copied' FROM generate_series(1, 5000) g",
                "INSERT INTO t VALUES ('" + secret + "', 'first')")) {
            replica.start("lake = '" + lake + "'");
            String before = now(replica);
            replica.write("UPDATE t SET note = 'second' WHERE id IN ('1', '" + secret + "')");
            replica.sql("SYNC $source TO COLD");
            String erase = "ERASE FROM t WHERE id = '" + secret + "'";
            assertThat(replica.refusal(erase).hint()).contains("Delete the row in the source first");
            replica.write("DELETE FROM t WHERE id = '" + secret + "'");
            assertThat(String.join("\n", filesWith(secret, replica)))
                    .contains("fluss/", ".parquet", ".keys", "t_history");

            CompletableFuture<Reply> erasing = CompletableFuture.supplyAsync(() -> replica.sql(erase));
            int updates = 0;
            while (!erasing.isDone()) {
                replica.write("UPDATE t SET note = 'busy " + updates++ + "' WHERE id = '3'");
                Await.pause(Duration.ofMillis(20));
            }
            assertThat(erasing.join().column("erased_keys")).containsExactly("1");

            Await.until("no file has the key", () -> filesWith(secret, replica).isEmpty());
            assertThat(replica.sql("SELECT count(*), max(note) FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '" + before + "'")
                            .rows())
                    .containsExactly(List.of("5000", "copied"));
            replica.write("UPDATE t SET note = 'third' WHERE id = '2'");
            replica.assertSame("SELECT note, count(*) FROM t GROUP BY 1 ORDER BY 1");
            assertThat(replica.system("history_gaps", "t", "gap_from")).isEmpty();
            assertThat(replica.sql("SELECT count(*) FROM \"t$history\" WHERE id = '3'")
                            .number())
                    .isEqualTo(updates + 1);
        }
    }

    @Test
    void aNativeTableLosesItsCurrentRowTooAndKeepsEventTimesInAnotherLake() {
        Streamhouse house = Shared.streamhouse();
        house.sql(
                "CREATE SCHEMA erasing; CREATE TABLE erasing.t (id INT PRIMARY KEY, since DATE, note TEXT) WITH (event_time = 'since')");
        try {
            house.sql("UPSERT INTO erasing.t VALUES (1, '2031-05-07', 'late'), (2, '2031-05-07', 'late');"
                    + "UPSERT INTO erasing.t VALUES (1, '2031-05-06', 'early'), (2, '2031-05-06', 'early');"
                    + "SYNC erasing TO WARM; ALTER TABLE erasing.t SET (lake = 'paimon'); SYNC erasing TO WARM");

            house.sql("ERASE FROM erasing.t WHERE id = 1; UPSERT INTO erasing.t VALUES (2, '2031-05-08', 'latest')");

            assertThat(house.sql("SELECT id || note AS version FROM erasing.\"t$history\" ORDER BY since")
                            .column("version"))
                    .containsExactly("2early", "2late", "2latest");
        } finally {
            house.sql("DROP SCHEMA erasing CASCADE");
        }
    }

    private static void assertStates(Replica replica, Map<String, List<List<String>>> states) {
        states.forEach((time, rows) -> assertThat(
                        replica.sql(ROWS + " FOR SYSTEM_TIME AS OF TIMESTAMP '" + time + "' ORDER BY id")
                                .rows())
                .as("the rows at %s", time)
                .isEqualTo(rows));
    }

    private static String now(Replica replica) {
        return replica.inSource("SELECT clock_timestamp() AT TIME ZONE 'UTC'")
                .get(0)
                .get(0);
    }

    /** Looks again if a file goes while the data directory is being searched. */
    private static List<String> filesWith(String text, Replica replica) {
        try (Stream<Path> all = Files.walk(replica.house.dataDirectory())) {
            List<String> found = new ArrayList<>();
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                if (new String(Files.readAllBytes(file), ISO_8859_1).contains(text)) {
                    found.add(file.toString());
                }
            }
            return found;
        } catch (NoSuchFileException | UncheckedIOException gone) {
            return filesWith(text, replica);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
