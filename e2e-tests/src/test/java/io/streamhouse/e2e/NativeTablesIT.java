package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeTablesIT {
    private final Streamhouse house = Shared.streamhouse();

    @AfterEach
    void dropSchema() {
        Shared.streamhouse().sql("DROP SCHEMA IF EXISTS own CASCADE");
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void tiersLikeAnyOtherTable(String lake) {
        String with = " WITH (lake = '" + lake + "') ";
        house.sql("CREATE SCHEMA own; CREATE TABLE own.keyed (id INT PRIMARY KEY, n INT, s TEXT DEFAULT 's')" + with);
        house.sql("CREATE TABLE own.bag" + with + "AS SELECT range % 2 AS n FROM range(10)");
        assertThat(house.sql("INSERT INTO own.keyed (id, n) SELECT range, 1 FROM range(1000)")
                        .column("affected_rows"))
                .containsExactly("1000");
        assertThat(house.sql("SYNC own TO WARM").column("state")).containsExactly("live", "live");

        house.sql("""
                UPDATE own.keyed SET n = 2 WHERE id < 100; DELETE FROM own.keyed WHERE id >= 900;
                ALTER TABLE own.keyed ADD m BIGINT DEFAULT 5; ALTER TABLE own.keyed ALTER n TYPE BIGINT;
                ALTER TABLE own.keyed RENAME s TO t; UPSERT INTO own.keyed (id, m) VALUES (0, 6), (1000, 7);
                DELETE FROM own.bag WHERE n = 0; ALTER TABLE own.bag ADD m INT; UPDATE own.bag SET m = n + 1""");
        for (String tier : List.of("hot", "warm", "cold")) {
            house.sql("SYNC own TO " + tier);
            assertThat(house.sql("SELECT count(*), sum(n), sum(m), count(t) FROM own.keyed", Map.of("tier", tier))
                            .rows())
                    .containsExactly(List.of("901", "1000", "4508", "901"));
            assertThat(house.sql("SELECT *, count(*) FROM own.bag GROUP BY ALL", Map.of("tier", tier))
                            .rows())
                    .containsExactly(List.of("1", "2", "5"));
        }

        house.sql("TRUNCATE own.bag; ALTER TABLE own.keyed SET (lake = '"
                + (lake.equals("paimon") ? "iceberg" : "paimon") + "'); SYNC own TO WARM");
        assertThat(house.sql("SELECT (SELECT count(*) FROM own.\"bag$warm\"), sum(m) FROM own.\"keyed$warm\"")
                        .rows())
                .containsExactly(List.of("0", "4508"));
        String written = house.sql("SELECT now()").value();
        Await.untilAsserted(
                "an idle table is fresh",
                () -> assertThat(Instant.parse(house.sql("FROM own.\"keyed$warm\" LIMIT 1")
                                .json()
                                .path("as_of")
                                .asText()))
                        .isAfter(Instant.parse(written)));
        assertThat(house.sql("SELECT name FROM sys.sources").column("name")).doesNotContain("own");
    }

    @Test
    void keepsWhatWasAcknowledgedAndNothingOfAStatementThatWasKilled() {
        house.sql(
                "CREATE SCHEMA own; CREATE TABLE own.kept (PRIMARY KEY (id)) AS SELECT range AS id, 0 AS n FROM range(1000)");
        house.sql("UPDATE own.kept SET n = 1");
        CompletableFuture<Reply> creating = CompletableFuture.supplyAsync(() ->
                house.sql("CREATE TABLE own.half AS SELECT range AS id, repeat('x', 100) AS s FROM range(600000)"));
        Await.until(
                "the rows are being written",
                () -> house.sql("SHOW TABLES FROM own").column("state").contains("copying"));
        house.restart();

        assertThat(creating)
                .failsWithin(Duration.ofMinutes(1))
                .withThrowableThat()
                .withCauseInstanceOf(UncheckedIOException.class);
        assertThat(house.sql("SHOW TABLES FROM own").column("table_name")).containsExactly("kept");
        assertThat(house.sql("UPDATE own.kept SET n = n + 1").number()).isEqualTo(1000);
        assertThat(house.sql("SYNC own TO WARM; SELECT sum(n) FROM own.\"kept$warm\"")
                        .number())
                .isEqualTo(2000);
    }
}
