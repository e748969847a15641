package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.SeaweedFs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The three tiers and their SLAs, as a user sees them. */
class TiersIT {
    private static final String SCORE =
            "CREATE TABLE score (id int PRIMARY KEY, points int, day date); INSERT INTO score SELECT g, 0, date '2031-05-06' + g % 3 FROM generate_series(1, 3000) g";
    private static final String TOTAL = "SELECT count(*), sum(id * points) FROM score";

    private static void play(Replica replica, int turn) {
        replica.write("UPDATE score SET points = points + 1, day = day + 1 WHERE id % 7 = " + turn % 7
                + "; DELETE FROM score WHERE id = " + turn);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"lake = 'iceberg'", "lake = 'paimon'", "deletion_vectors = 'true', partition_by = 'day(day)'"})
    void theColdTierCatchesUpInAPlaceOfItsOwn(String layout, @TempDir Path archive) throws IOException {
        try (Replica replica = new Replica(SCORE)) {
            replica.start(layout, "cold_location = '" + archive + "'");
            for (int turn = 0; turn < 4; turn++) {
                play(replica, turn);
                replica.assertSame(TOTAL);
            }
            replica.sql("SYNC $source TO COLD");
            List<List<String>> then = replica.inSource(TOTAL);
            play(replica, 5);
            replica.assertSame(TOTAL);

            assertThat(replica.sql(TOTAL.replace("score", "\"score$cold\"")).rows())
                    .isEqualTo(then);
            assertThat(replica.system("maintenance", "score", "task", "bytes_written > 0"))
                    .contains("commit", "compaction");
            try (Stream<Path> files = Files.walk(archive)) {
                assertThat(files).anyMatch(file -> file.toString().endsWith(".parquet"));
            }
            assertThat(replica.sql("EXPLAIN " + TOTAL).rows().toString()).contains(".parquet");
        }
    }

    @Test
    void aMissedSlaShowsAndABoundIsNeverServedOlderData() {
        try (Replica replica = new Replica(SCORE)) {
            replica.start("warm = '1h'");
            replica.sql("SYNC $source TO WARM; ALTER TIERING PAUSE; ALTER TABLE score SET (warm = '500ms')");
            play(replica, 1);
            Await.until(
                    "the breach shows",
                    () -> replica.system("freshness", "score", "met", "tier = 'warm'", "lag_ms > 3000", "breaches > 0")
                            .equals(List.of("false")));

            assertThat(replica.sql("SET freshness = '1h'; " + TOTAL).tier()).isNotEqualTo("hot");
            Await.untilAsserted(
                    "a tight bound is met from the hot tier",
                    () -> assertThat(replica.sql("SET freshness = '3s'; " + TOTAL)
                                    .rows())
                            .isEqualTo(replica.inSource(TOTAL)));
            assertThat(replica.house.send(replica.house.authorized("/metrics")).body())
                    .contains("streamhouse_freshness_sla_met{schema=\"" + replica.name
                            + "\",table=\"score\",tier=\"warm\"} 0");
            assertThat(replica.refusal("SYNC $source TO WARM").code()).isEqualTo("TIERING_PAUSED");

            replica.sql("ALTER TIERING RESUME");
            Await.until(
                    "the lake catches up by itself",
                    () -> replica.at("warm", TOTAL).rows().equals(replica.inSource(TOTAL)));
            replica.sql("ALTER SOURCE $source PAUSE");
            Await.until(
                    "a stalled source is stale",
                    () -> !replica.system("freshness", "score", "met", "tier = 'hot'", "lag_ms > 1000")
                            .isEmpty());
            assertThat(replica.refusal("SET freshness = '1s'; " + TOTAL).code()).isEqualTo("FRESHNESS_NOT_MET");
        }
    }

    @Test
    void aTableMovesToTheOtherLakeWhileItRuns() {
        try (Replica replica = new Replica(SCORE)) {
            replica.start();
            replica.assertSame(TOTAL);
            replica.sql("ALTER TABLE score SET (lake = 'paimon')");
            play(replica, 2);
            replica.assertSame(TOTAL);
            assertThat(Path.of(
                            replica.system("tables", "score", "warm_location").get(0), "snapshot"))
                    .isNotEmptyDirectory();
        }
    }

    @Test
    void queriesGoOnThroughAnOutageOfS3AndTheLakeCatchesUpAfterIt() {
        try (SeaweedFs s3 = SeaweedFs.start();
                Streamhouse house = Streamhouse.startOn(s3);
                Replica iceberg = new Replica(house, Shared.postgres(), SCORE);
                Replica paimon = new Replica(house, Shared.postgres(), SCORE)) {
            List<Replica> both = List.of(iceberg, paimon);
            iceberg.start("warm = '1s'");
            paimon.start("warm = '1s'", "lake = 'paimon'");
            for (Replica replica : both) {
                replica.assertSame(TOTAL);
                // No query has fetched this snapshot's files when the outage begins.
                play(replica, 1);
                replica.sql("SYNC $source TO WARM");
                assertThat(replica.system("tables", "score", "warm_location").get(0))
                        .startsWith("s3://");
            }

            s3.stop();
            both.forEach(replica -> play(replica, 2));
            for (Replica replica : both) {
                replica.sql("SYNC $source");
                assertThat(replica.sql(TOTAL).rows()).isEqualTo(replica.inSource(TOTAL));
                Await.until(
                        "the failure and the missed SLA show",
                        () -> replica.system("freshness", "score", "met", "tier = 'warm'")
                                        .equals(List.of("false"))
                                && !replica.system("tables", "score", "error", "error IS NOT NULL")
                                        .isEmpty());
            }
            Await.pause(Duration.ofSeconds(Long.getLong("streamhouse.outage.seconds", 0)));

            s3.restart();
            for (Replica replica : both) {
                Await.until(
                        "the lake is written again",
                        () -> replica.system("tables", "score", "error", "error IS NOT NULL")
                                .isEmpty());
                replica.assertSame(TOTAL);
                replica.sql("SYNC $source TO COLD");
                assertThat(replica.at("cold", TOTAL).rows()).isEqualTo(replica.inSource(TOTAL));
            }
            assertThat(house.logs()).doesNotContain(s3.secretKey());
        }
    }
}
