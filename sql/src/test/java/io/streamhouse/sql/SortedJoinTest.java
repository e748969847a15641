package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.table.Generation;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins that are large enough for DuckDB to sort them in many parts, against arithmetic. */
class SortedJoinTest extends WithShop {
    /** Key k has a version from every tenth microsecond after k % 10. Every third is deleted half way. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "BIGINT: k * 1000003",
                "VARCHAR: 'a long start that all keys share é ' || k",
                "UUID: md5(k::VARCHAR)",
                "DECIMAL(30,2): k / 4",
                "DATE: DATE '1960-01-01' + k::INTEGER",
                "BLOB: unhex(md5(k::VARCHAR))"
            })
    void findEachRowsVersionWhateverTheKeysType(String typeAndValue) throws Exception {
        String[] parts = typeAndValue.split(": ");
        String key = "CAST(" + parts[1] + " AS " + parts[0] + ")";
        Generation table = shop.generation(1, "id " + parts[0], "v BIGINT");
        Generation versions = new Generation(0, VersionSchema.of(table.schema()));
        String stored = """
                SELECT make_timestamp(n * 10 + k %% 10), make_timestamp(n * 10 + k %% 10 + if(n %% 3 = 0, 5, 10)), %s, k * 100 + n
                FROM range(2000) keys(k), range(20) times(n)""".formatted(key);
        Remembered.versions(
                shop, "shop.t", table, shop.snapshot(versions, 0, List.of(shop.file(versions, stored))), 1_000);
        String events = """
                WITH e AS (SELECT %s AS id, make_timestamp(t) AS moment, t - k %% 10 AS age, CASE WHEN k < 2000 AND age BETWEEN 0 AND 199
                  AND (age // 10 %% 3 > 0 OR age %% 10 < 5) THEN k * 100 + age // 10 END AS expected
                FROM (SELECT nullif(range * 7919 %% 2100, 5) AS k, nullif(range %% 223, 50) AS t FROM range(150000)))
                """.formatted(key);
        for (String condition : List.of("ON p.id = e.id", "ON p.id = e.id AND v >= 0", "USING (id)")) {
            assertThat(shop.rows(
                            events + "SELECT count(*), count(v) > 90000, count(*) FILTER (v IS DISTINCT FROM expected)"
                                    + " FROM e LEFT JOIN t FOR SYSTEM_TIME AS OF moment p " + condition))
                    .as(condition)
                    .containsExactly("[150000, true, 0]");
        }
        assertThat(shop.rows(events + "SELECT count(*) - (SELECT count(*) FROM e WHERE expected % 100 = 7)"
                        + " FROM e JOIN t FOR SYSTEM_TIME AS OF moment p ON p.id = e.id WHERE v % 100 = 7"))
                .containsExactly("[0]");
    }
}
