package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A data directory with one of everything, as a release left it. Each is kept as a backup in {@link #BACKUPS}. Add to
 * {@link #fill} only what {@link #requireWhole} can do without, since the older ones do not have it.
 */
final class StoredDirectory {
    /** Its files name each other by their full paths, so it has one that any machine can have. */
    static final Path PATH = Path.of("/tmp/streamhouse-stored");

    static final Path BACKUPS = Distribution.checkout().resolve("e2e-tests/src/test/resources/stored");

    private static final List<String> TABLES = List.of("on_iceberg", "on_paimon");

    private StoredDirectory() {}

    static void fill(Streamhouse house) {
        house.sql("CREATE SCHEMA kept");
        for (String table : TABLES) {
            house.sql("""
                    CREATE TABLE kept.%1$s (id BIGINT PRIMARY KEY, region TEXT NOT NULL DEFAULT 'north', email TEXT, amount DECIMAL(10, 2))
                      WITH (lake = '%2$s', history = '36500d');
                    INSERT INTO kept.%1$s VALUES (1, 'north', 'a@x', 10), (2, 'south', 'b@x', 20), (3, 'north', 'c@x', 30), (4, 'south', 'd@x', 40);
                    INSERT INTO kept.%1$s SELECT n, 'west', NULL, 0 FROM range(100, 4200) numbers (n);
                    UPDATE kept.%1$s SET amount = 11 WHERE id = 1
                    """.formatted(table, table.substring("on_".length())));
        }
        house.sql("""
                SYNC kept TO COLD;
                CREATE FUNCTION kept.twice(n DECIMAL(38, 2)) RETURNS DECIMAL(38, 2) AS n * 2;
                CREATE MATERIALIZED VIEW kept.totals AS SELECT region, sum(amount) AS amount FROM kept.on_iceberg WHERE id < 100 GROUP BY region;
                CREATE REFLEX large ON kept.on_paimon PARTITION BY id WHEN amount > 100 BECOMES TRUE THEN INSERT INTO kept.alerts;
                CREATE STREAM kept.clicks (id BIGINT, page TEXT) WITH (dedup_key = 'id', dedup_window = '36500d');
                CREATE STREAMING TABLE kept.pages (PRIMARY KEY (page)) AS SELECT page, count(*) AS clicks FROM kept.clicks GROUP BY page;
                INSERT INTO kept.clicks VALUES (1, 'home'), (2, 'home'), (3, 'cart');
                CREATE ROLE analyst;
                GRANT SELECT ON kept.on_iceberg TO analyst;
                CREATE ROW FILTER own ON kept.on_iceberg FOR analyst USING (region = 'north');
                ALTER TABLE kept.on_iceberg CLASSIFY email AS pii;
                CREATE MASK stars ON pii FOR analyst USING '***'
                """);
        String token = text(house.sql("CREATE USER ann"), "token");
        house.sql(
                "GRANT analyst TO ann; CREATE TABLE kept.tokens (token TEXT PRIMARY KEY); INSERT INTO kept.tokens VALUES ('"
                        + token + "')");
        TABLES.forEach(table -> house.sql("DELETE FROM kept." + table + " WHERE id = 4"));
        house.sql("SYNC kept TO WARM; ALTER TIERING PAUSE");
        TABLES.forEach(table -> house.sql("UPDATE kept." + table + " SET amount = 300 WHERE id = 3"));
        awaitRows(house, "SELECT id FROM kept.alerts", "[[3]]");
        awaitRows(house, "SELECT * FROM kept.totals ORDER BY 1", "[[north, 311.00], [south, 20.00]]");
        awaitRows(house, "SELECT * FROM kept.pages ORDER BY 1", "[[cart, 1], [home, 2]]");
        Set<Path> before = find(house, "chk-\\d+");
        Await.until(
                "a later checkpoint is whole",
                () -> find(house, "_metadata").stream().anyMatch(each -> !before.contains(each.getParent())));
        try (RedisClient redis = RedisClient.of(house)) {
            redis.call("XGROUP CREATE kept.clicks workers 0");
            redis.call("XREADGROUP GROUP workers one COUNT 2 STREAMS kept.clicks >");
            redis.call(
                    "XACK kept.clicks workers " + text(house.sql("SELECT _id FROM kept.clicks WHERE id = 1"), "_id"));
            // From here on, only the checkpoint knows of the first click.
            redis.call("XTRIM kept.clicks MAXLEN 2");
        }
    }

    /** Reads all of it, and then has each part go on from its state. */
    static void requireWhole(Streamhouse house) {
        for (String table : TABLES) {
            String amounts = "SELECT id, amount FROM kept.\"" + table + "%s\" WHERE id < 100 ORDER BY 1, 2";
            requireRows(house, amounts.formatted(""), "[[1, 11.00], [2, 20.00], [3, 300.00]]");
            requireRows(house, amounts.formatted("$warm"), "[[1, 11.00], [2, 20.00], [3, 30.00]]");
            requireRows(house, amounts.formatted("$cold"), "[[1, 11.00], [2, 20.00], [3, 30.00], [4, 40.00]]");
            requireRows(
                    house,
                    amounts.formatted("$history"),
                    "[[1, 10.00], [1, 11.00], [2, 20.00], [3, 30.00], [3, 300.00], [4, 40.00]]");
        }
        String ann = text(house.sql("SELECT token FROM kept.tokens"), "token");
        assertThat(house.sqlAs(ann, "SELECT id, email FROM kept.on_iceberg ORDER BY 1")
                        .rows())
                .hasToString("[[1, ***], [3, ***]]");
        try (RedisClient redis = RedisClient.of(house)) {
            assertThat(redis.call("XREADGROUP GROUP workers one STREAMS kept.clicks 0")
                            .toString())
                    .containsOnlyOnce("page")
                    .contains("id, 2,");
            assertThat(redis.call("XREADGROUP GROUP workers one STREAMS kept.clicks >")
                            .toString())
                    .containsOnlyOnce("page")
                    .contains("id, 3,");
        }

        house.sql("ALTER TIERING RESUME; INSERT INTO kept.clicks VALUES (1, 'repeated'), (4, 'home')");
        TABLES.forEach(table -> house.sql("UPSERT INTO kept." + table
                + " (id, amount) VALUES (2, 200), (3, 301), (5, 5); DELETE FROM kept." + table + " WHERE id = 100"));
        house.sql("SYNC kept TO COLD");
        TABLES.forEach(table -> requireRows(
                house,
                "SELECT count(*), kept.twice(sum(amount)) FROM kept.\"" + table + "$cold\"",
                "[[4103, 1034.00]]"));
        awaitRows(house, "SELECT * FROM kept.totals ORDER BY 1", "[[north, 317.00], [south, 200.00]]");
        awaitRows(house, "SELECT id FROM kept.alerts ORDER BY 1", "[[2], [3]]");
        awaitRows(house, "SELECT * FROM kept.pages ORDER BY 1", "[[cart, 1], [home, 3]]");
    }

    static void requireRows(Streamhouse house, String query, String rows) {
        assertThat(house.sql(query).rows()).as(query).hasToString(rows);
    }

    static void awaitRows(Streamhouse house, String query, String rows) {
        Await.untilAsserted(query + " gives " + rows, () -> requireRows(house, query, rows));
    }

    private static String text(Reply reply, String column) {
        return reply.column(column).get(0);
    }

    private static Set<Path> find(Streamhouse house, String name) {
        try (Stream<Path> paths = Files.walk(house.dataDirectory().resolve("jobs"))) {
            return paths.filter(path -> path.getFileName().toString().matches(name))
                    .collect(Collectors.toSet());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
