package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Derived streams and streaming tables of every kind, side by side through one crash. */
class StreamingSqlIT {
    private static final String MINUTES = "TABLE(TUMBLE(TABLE %s, DESCRIPTOR(seen), INTERVAL '1' MINUTE))";
    private static final List<String> OBJECTS = List.of(
            """
            CREATE STREAM loud AS SELECT n, shout(who) AS who, doubled(n) AS twice, seen FROM clicks""",
            """
            CREATE STREAM minutes AS SELECT CAST(window_start AS STRING) AS began, count(*) AS n FROM %s
            GROUP BY window_start, window_end EMIT ON WATERMARK""".formatted(MINUTES.formatted("loud")),
            """
            CREATE STREAMING TABLE so_far (PRIMARY KEY (window_start)) AS SELECT window_start, count(*) AS n FROM %s
            GROUP BY window_start, window_end EMIT ON CHANGE""".formatted(MINUTES.formatted("clicks")),
            """
            CREATE STREAM counts AS SELECT who, count(*) AS n FROM clicks GROUP BY who EMIT ON CHANGE""",
            """
            CREATE STREAM rare AS SELECT who, count(*) AS n FROM clicks GROUP BY who HAVING count(*) < 3 EMIT EVERY '1s'""",
            """
            CREATE STREAMING TABLE latest (PRIMARY KEY (who)) AS
            SELECT who, n, price FROM clicks c LEFT JOIN prices FOR SYSTEM_TIME AS OF c.seen ON prices.id = c.item""",
            """
            CREATE STREAM bought AS SELECT c.n, c.seen, b.seen AS bought_at FROM clicks c JOIN buys b
            ON b.who = c.who AND b.seen BETWEEN c.seen AND c.seen + INTERVAL '10' SECOND""",
            """
            CREATE STREAM unpaid AS SELECT * FROM "orders$changes" MATCH_RECOGNIZE (
              PARTITION BY id ORDER BY _changed_at MEASURES b.state AS was
              PATTERN (a b) NOT FOLLOWED BY c WITHIN INTERVAL '4' SECOND
              DEFINE a AS a.state = 'new', b AS b.state = 'billed', c AS c.state = 'paid')""",
            """
            CREATE STREAM alone AS SELECT * FROM dice MATCH_RECOGNIZE (PARTITION BY k ORDER BY seen MEASURES b.n AS n
              PATTERN (a b) NOT FOLLOWED BY c WITHIN INTERVAL '2' SECOND DEFINE a AS face = 0, b AS face = 1, c AS face > 0)""");

    /** What {@code alone} must hold, over rows that come out of order and share their times. */
    private static final String ALONE = """
            SELECT k, n FROM (SELECT *, lag(face) OVER (PARTITION BY k ORDER BY seen, n) AS before FROM dice) b
            WHERE face = 1 AND before = 0 AND NOT EXISTS (FROM dice c WHERE c.k = b.k AND c.face > 0
              AND (c.seen, c.n) > (b.seen, b.n) AND c.seen < b.seen + INTERVAL 2 SECOND)""";

    private final Streamhouse house = Shared.streamhouse();
    private final Map<String, String> expected = new LinkedHashMap<>();

    @AfterEach
    void drop() {
        house.sql("DROP SCHEMA IF EXISTS flow CASCADE; DROP SCHEMA IF EXISTS cards CASCADE");
    }

    @Test
    void eachKindGivesItsRowsOnce(@TempDir Path folder) throws IOException {
        house.sql(Files.readString(Distribution.checkout().resolve("sql/examples/fraud.sql")));
        Path jar = Shout.writeJar(folder.resolve("shout.jar"));
        house.sql("""
                CREATE SCHEMA flow; USE flow;
                CREATE STREAM clicks (n INT, who TEXT, item INT, seen TIMESTAMP) WITH (event_time = 'seen', lateness = '30s');
                CREATE STREAM buys (who TEXT, seen TIMESTAMP) WITH (event_time = 'seen');
                CREATE TABLE prices (id INT PRIMARY KEY, price INT, since TIMESTAMP) WITH (event_time = 'since');
                CREATE STREAM dice (n INT, k INT, face INT, seen TIMESTAMP) WITH (event_time = 'seen', lateness = '3s');
                CREATE TABLE orders (id INT PRIMARY KEY, state TEXT);
                UPSERT INTO prices VALUES (1, 10, '2020-01-01'), (1, 20, '2020-05-06 10:01:00');
                CREATE FUNCTION flow.doubled(x INT) RETURNS BIGINT AS x * 2;
                CREATE FUNCTION flow.shout AS '%s' USING JAR '%s';
                %s""".formatted(Shout.class.getName(), jar, String.join(";\n", OBJECTS)));
        Files.delete(jar);
        sql("""
                INSERT INTO clicks VALUES (1, 'a', 1, '2020-05-06 10:00:10'), (2, 'a', 1, '2020-05-06 10:01:05'),
                  (3, 'b', 1, '2020-05-06 10:00:50'), (flow.doubled(2), 'c', 2, '2020-05-06 10:01:40');
                INSERT INTO buys VALUES ('a', '2020-05-06 10:00:15'), ('b', '2020-05-06 10:01:01');
                INSERT INTO dice SELECT range, hash(range, 1) % 7, hash(range, 2) % 3, CASE WHEN range = 2000 THEN TIMESTAMP '2030-01-01'
                  ELSE TIMESTAMP '2020-01-01' + to_seconds(range // 8 + (hash(range, 3) % 3)::INT) END FROM range(2001) ORDER BY 1;
                INSERT INTO orders VALUES (1, 'new'), (2, 'new');
                UPDATE orders SET state = 'billed';
                UPDATE orders SET state = 'paid' WHERE id = 1""");
        expected.put("SELECT card, probes, spent FROM cards.probed", "ada 2 900.00");
        expected.put("SELECT card, spent FROM cards.unconfirmed", "dara 310.00");
        expected.put("SELECT who, twice FROM loud", "a! 2, a! 4, b! 6, c! 8");
        expected.put("FROM minutes", "2020-05-06 10:00:00.000 2");
        expected.put("SELECT minute(window_start), n FROM so_far", "0 2, 1 2");
        expected.put("FROM counts", "a 1, a 2, b 1, c 1");
        String rare = "SELECT who, n FROM rare GROUP BY ALL HAVING sum(CASE WHEN _retracted THEN -1 ELSE 1 END) <> 0";
        expected.put(rare, "a 2, b 1, c 1");
        expected.put("FROM latest", "a 2 20, b 3 10");
        expected.put("SELECT n FROM bought", "1");
        expected.put("FROM unpaid", "2 billed");
        expected.put("FROM alone", rows(ALONE));
        assertThat(expected.get("FROM alone")).hasSizeGreaterThan(100);
        awaitExpected();

        // The crash finds these on their way. Row 5 is late, and its window has closed.
        sql("""
                ALTER TABLE orders ADD note TEXT;
                ALTER STREAM clicks ADD extra TEXT;
                INSERT INTO clicks (n, who, item, seen) VALUES (5, 'd', 1, '2020-05-06 10:00:20'), (6, 'a', 1, '2020-05-06 10:01:45');
                INSERT INTO orders (id, state) VALUES (3, 'new')""");
        house.restart();
        sql("""
                INSERT INTO buys VALUES ('c', '2020-05-06 10:01:41');
                INSERT INTO clicks (n, who, item, seen) VALUES (7, 'e', 1, '2020-05-06 10:03:00');
                UPDATE orders SET state = 'billed' WHERE id = 3""");
        expected.put("SELECT who, twice FROM loud", "a! 2, a! 4, a! 12, b! 6, c! 8, d! 10, e! 14");
        expected.put("FROM minutes", "2020-05-06 10:00:00.000 2, 2020-05-06 10:01:00.000 3");
        expected.put("SELECT minute(window_start), n FROM so_far", "0 2, 1 3, 3 1");
        expected.put("FROM counts", "a 1, a 2, a 3, b 1, c 1, d 1, e 1");
        expected.put(rare, "b 1, c 1, d 1, e 1");
        expected.remove("FROM latest");
        expected.put("FROM latest WHERE who <> 'd'", "a 6 20, b 3 10, c 4 null");
        expected.put("SELECT n FROM bought", "1, 4");
        expected.put("FROM unpaid", "2 billed, 3 billed");
        expected.put(
                "SELECT late_rows FROM sys.jobs WHERE name LIKE '%flow.so_far%' OR name LIKE '%flow.minutes%'", "1, 1");
        awaitExpected();

        assertThat(house.refusal("DROP FUNCTION flow.doubled").code()).isEqualTo("HAS_DEPENDENTS");
        assertThat(house.refusal("INSERT INTO flow.counts VALUES ('x', 1)").code())
                .isEqualTo("TABLE_READ_ONLY");
        house.sql("DROP FUNCTION flow.shout CASCADE");
        assertThat(house.refusal("FROM flow.minutes").code()).isEqualTo("TABLE_NOT_FOUND");
    }

    private Reply sql(String script) {
        return house.sql(script, Map.of("schema", "flow"));
    }

    private String rows(String query) {
        return sql("FROM (" + query + ") ORDER BY ALL").rows().stream()
                .map(row -> String.join(" ", row))
                .collect(Collectors.joining(", "));
    }

    private void awaitExpected() {
        Await.untilAsserted("every result is there", () -> {
            List<String> wrong = new ArrayList<>();
            expected.forEach((query, rows) -> {
                String found = rows(query);
                if (!found.equals(rows)) {
                    wrong.add(query + " gives [" + found + "], not [" + rows + "]");
                }
            });
            assertThat(wrong).as(() -> sql("FROM sys.jobs").rows().toString()).isEmpty();
        });
    }
}
