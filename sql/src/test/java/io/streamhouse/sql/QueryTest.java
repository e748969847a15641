package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.Tier;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryTest extends WithShop {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            SELECT list(id ORDER BY id) FROM orders => [[1, 2, 3, 4]]
            SELECT list(note ORDER BY id) FROM "orders$warm" => [[1, stale, doomed]]
            SELECT count(*) FROM orders WHERE note IN ('stale', 'gone', 'doomed', 'early') => [0]
            SELECT id FROM orders WHERE CAST(note AS INTEGER) = 2 => [2]
            FROM SHOP.Orders SELECT max(ID) => [4]
            SELECT name, count(*) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY 1 ORDER BY 2 DESC LIMIT 1 => [Bo, 2]
            SELECT max(shop.orders.id), max(other.orders.id) FROM shop.orders, other.orders => [4, 20]
            SELECT max(shop.orders.id) FROM orders => [4]
            SELECT max(a) FROM orders AS o(a, b) => [4]
            WITH orders AS (SELECT id + 100 AS id FROM orders) SELECT max(id) FROM orders => [104]
            WITH Orders AS (SELECT 7 AS id) SELECT (SELECT id FROM ORDERS), max(id) FROM shop.orders => [7, 4]
            WITH a AS (FROM customers), customers AS (SELECT 1 AS id) SELECT max(a.id), max(c.id) FROM a, customers c => [20, 1]
            SELECT (WITH orders AS (SELECT 0 AS id) SELECT id FROM orders), (SELECT max(id) FROM orders) => [0, 4]
            WITH RECURSIVE n(i) AS (SELECT max(id) FROM orders UNION ALL SELECT i + 1 FROM n WHERE i < 6) SELECT sum(i) FROM n => [15]
            WITH RECURSIVE orders AS (SELECT max(id) AS i FROM orders UNION ALL SELECT i + 1 FROM orders WHERE i < 5) SELECT sum(i) FROM orders => [9]
            WITH c AS (SELECT 1 AS id) SELECT id FROM orders EXCEPT FROM c EXCEPT VALUES (2), (3) => [4]
            (SELECT id FROM orders ORDER BY id DESC LIMIT (SELECT count(*) - 1 FROM customers)) => [4]
            SELECT id FROM orders QUALIFY row_number() OVER (ORDER BY id DESC) = 1 => [4]
            SELECT count(*) FROM range((SELECT 3)), unnest([1, 2]), LATERAL (FROM orders WHERE id < 2) => [6]
            SELECT count(*) FROM (TABLE customers) WHERE EXISTS (FROM orders WHERE customer = id * 10) => [2]
            PIVOT (SELECT customer FROM orders) ON customer IN (10, 20) USING count(*) => [1, 2]
            SELECT list_transform([1, 2], lambda x: x + 1), ('a').upper(), extract(year FROM DATE '2031-01-02') => [[2, 3], A, 2031]
            SELECT count(*) FROM sys.sources s JOIN orders ON s.error IS NULL => [4]
            SELECT typeof(1.5e0), 0.1 + 0.2, 170141183460469231731687303715884105727, 1e308 * 10, $$a;'$$ => [DOUBLE, 0.3, 170141183460469231731687303715884105727, Infinity, a;']
            SELECT CAST(TIMESTAMPTZ '2031-01-02 03:00:00+02' AS VARCHAR) => [2031-01-02 01:00:00+00]
            SELECT INTERVAL '14 months 2 days 3.5 seconds', -INTERVAL '90 minutes', INTERVAL '0 days' => [P1Y2M2DT3.5S, PT-1H-30M, PT0S]
            SELECT {'t': TIMESTAMP '1582-10-10 01:02:03', 'b': [NULL, 1]}, (1, 2), MAP {1: DATE 'infinity'} => [{t=1582-10-10T01:02:03, b=[null, 1]}, [1, 2], {1=infinity}]
            SELECT NULL, '{"a": 1}'::JSON, 'a'::ENUM('a'), '101'::BIT, 255::UTINYINT, TIMESTAMP_NS '2031-01-02 03:04:05.123456789' => [null, {"a": 1}, a, 101, 255, 2031-01-02T03:04:05.123456789]
            """)
    void answers(String query, String row) {
        assertThat(shop.rows(query)).containsExactly(row);
    }

    @Test
    void namesColumnsAsDuckDbDoes() {
        try (Answer answer =
                shop.open("SELECT (SELECT sum(id) FROM orders), o.id, o.id, now() AS t, 1::REAL r FROM orders o")) {
            assertThat(answer.result().columns())
                    .containsExactly(
                            new Result.Field("(SELECT sum(id) FROM orders)", "HUGEINT"),
                            new Result.Field("id", "INTEGER"),
                            new Result.Field("id", "INTEGER"),
                            new Result.Field("t", "TIMESTAMPTZ"),
                            new Result.Field("r", "REAL"));
        }
    }

    @Test
    void plansOnceAndReportsTheHottestTierAndOldestCut() {
        int before = shop.planCalls.get();
        try (Answer answer = shop.open("FROM \"orders$warm\" w, other.orders, (FROM customers) c")) {
            assertThat(answer.result().tier()).isEqualTo(Tier.HOT);
            assertThat(answer.result().asOf()).isEqualTo(Instant.ofEpochSecond(1));
        }
        try (Answer answer = shop.open("FROM sys.sources")) {
            assertThat(answer.result().tier()).isNull();
            assertThat(answer.result().asOf()).isNull();
        }
        assertThat(shop.planCalls).hasValue(before + 1);
    }

    @Test
    void settingsApplyToLaterStatements() {
        try (Answer answer =
                shop.open("USE other; SET tier TO hot; SET freshness = '30s'; SELECT max(id) FROM orders")) {
            assertThat(House.rows(answer.result())).containsExactly("[20]");
            assertThat(Settings.of(answer.changedSession()))
                    .isEqualTo(Map.of("schema", "other", "tier", "hot", "seen", "1=2000000", "freshness", "30s"));
        }
        try (Answer answer = shop.open("SET tier = 'warm'; RESET ALL")) {
            assertThat(Settings.of(answer.changedSession())).isEmpty();
        }
        assertThat(shop.rows("USE sys; SELECT name FROM sources")).containsExactly("[shop]");
    }

    @Test
    void takesAnySchemaName() {
        shop.pin("my \"shop's.t", shop.generation(1, "id INTEGER"), null, 1);
        assertThat(shop.rows("USE \"my \"\"shop's\"; SELECT count(*) FROM t")).containsExactly("[0]");
    }

    @Test
    void listsAndDescribes() {
        assertThat(shop.rows("SHOW TABLES FROM other")).containsExactly("[other, orders, live]");
        assertThat(shop.rows("SHOW TABLES FROM sys"))
                .containsExactly("[sys, queries, live]", "[sys, sources, live]", "[sys, vocabulary, live]");
        assertThat(shop.rows("RESET schema; SHOW TABLES")).contains("[other, orders, live]", "[shop, orders, live]");
        assertThat(shop.rows("DESCRIBE customers")).containsExactly("[id, INTEGER, true]", "[name, VARCHAR, false]");
        assertThat(shop.rows("DESCRIBE sys.sources")).hasSize(2);
        assertThat(shop.rows("DESCRIBE SELECT error(note)::INTEGER AS n FROM orders"))
                .containsExactly("[n, INTEGER, false]");
    }

    @Test
    void explainsWhatIsRead() {
        List<String> plan = shop.rows("EXPLAIN ANALYZE FROM orders");
        assertThat(plan).hasSize(5);
        assertThat(plan.get(0)).contains("shop.orders: tier hot, as of 1970-01-01T00:00:03Z");
        assertThat(plan.get(1)).containsPattern("iceberg snapshot \\d+ at cut 7, 1 file, 4 rows, 1 deleted");
        assertThat(plan.get(2)).contains(".parquet: 4 rows, 1 deleted");
        assertThat(plan.get(3)).contains("tail: changelog offsets 2 to 11");
        assertThat(plan.get(4)).contains("result: 4 rows");
        assertThat(shop.rows("EXPLAIN FROM orders WHERE 3 = id AND note <> ''"))
                .last()
                .asString()
                .contains("key lookup: 1 row");
    }
}
