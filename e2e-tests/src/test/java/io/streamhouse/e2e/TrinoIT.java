package io.streamhouse.e2e;

import static io.streamhouse.e2e.SharedTrino.FILES;
import static io.streamhouse.e2e.SharedTrino.THROUGH_SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.SeaweedFs;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.InjectSoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our connector and the Iceberg REST catalog in a real Trino, against the source's own answers. */
@Tag("trino")
@ExtendWith(SoftAssertionsExtension.class)
class TrinoIT {
    private static final List<String> CONDITIONS = List.of(
            "id IN (4, 5, 6, 7, 65537, 70001, 70002, 70005)",
            "id BETWEEN 65000 AND 66000 AND flag",
            "small = 29999 OR small IS NULL",
            "big < 0 AND price >= 650.01",
            "wide > 6999000000000000000000000.5",
            "name = 'hot' OR name = 'né69999'",
            "name LIKE 'né699%'",
            "r = 0 AND id < 300",
            "d = 0 OR d < -1",
            "d <> 1 AND id < 9",
            "code = UUID 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'",
            "code > UUID 'fff00000-0000-0000-0000-000000000000'",
            "born < DATE '1970-01-01'",
            "alarm > TIME '00:00:01.000001' AND alarm <= TIME '00:00:03.000003'",
            "seen >= TIMESTAMP '1970-02-19 00:00:00'",
            "paid < TIMESTAMP WITH TIME ZONE '1969-12-31 23:58:03.000003 UTC'",
            "paid IS NULL");

    @InjectSoftAssertions
    private SoftAssertions each;

    private final Trino trino = SharedTrino.get();

    private List<List<String>> read(String catalog, Replica replica, String query) {
        return Notation.of(
                trino.query(catalog + "/" + replica.name, query.replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMP")));
    }

    private void assertSame(Replica replica, String query, String... catalogs) {
        List<List<String>> expected = Notation.of(replica.inSource(query));
        for (String catalog : catalogs) {
            each.assertThat(read(catalog, replica, query))
                    .as("%s: %s", catalog, query)
                    .isEqualTo(expected);
        }
    }

    private void assertRefused(Replica replica, String statement, String message) {
        each.assertThatThrownBy(() -> read(FILES, replica, statement))
                .as(statement)
                .hasMessageContaining(message);
    }

    /** How many rows Trino's reader decoded for the query. */
    private long rowsRead(Replica replica, String query) {
        String plan = read(FILES, replica, "EXPLAIN ANALYZE " + query).get(0).get(0);
        Matcher input = Pattern.compile("(?s):" + replica.name + "\\.item .*?Input: (\\d+) row")
                .matcher(plan);
        assertThat(input.find()).as(plan).isTrue();
        return Long.parseLong(input.group(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void readsEveryTierAndTypeAsOneTable(String lake) {
        try (EveryTier tiers = new EveryTier(lake, EveryTier.ROWS)) {
            Replica replica = tiers.replica;
            assertSame(replica, EveryTier.VALUES, THROUGH_SERVER);
            assertSame(replica, "SELECT count(*) FROM item", FILES, THROUGH_SERVER);
            assertSame(
                    replica,
                    IntStream.range(0, CONDITIONS.size())
                            .mapToObj(number -> "SELECT " + number + ", count(*), sum(id) FROM item WHERE "
                                    + CONDITIONS.get(number))
                            .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1")),
                    FILES,
                    THROUGH_SERVER);
            String join =
                    "SELECT count(*), sum(i.big) FROM item i JOIN kind k ON i.id = k.id + 0 WHERE k.label <> 'changed'";
            assertSame(replica, join, FILES, THROUGH_SERVER);
            each.assertThat(read(FILES, replica, "SELECT id FROM item LIMIT 3")).hasSize(3);
            each.assertThat(read(THROUGH_SERVER, replica, "SELECT id FROM item LIMIT 3"))
                    .hasSize(3);

            each.assertThat(rowsRead(replica, "SELECT name FROM item WHERE id = 70003"))
                    .isLessThan(EveryTier.ROWS / 10);
            each.assertThat(rowsRead(replica, "SELECT name FROM item WHERE paid > TIMESTAMP '1970-02-19 10:03:00 UTC'"))
                    .isLessThan(EveryTier.ROWS / 10);

            each.assertThat(read(FILES, replica, EveryTier.TOTALS.replace("item", "\"item$cold\"")))
                    .isEqualTo(tiers.earlierTotals);
            each.assertThat(read(FILES, replica, EveryTier.TOTALS.replace("item", "\"item$warm\"")))
                    .isEqualTo(tiers.warmTotals);
            each.assertThat(read(
                            FILES,
                            replica,
                            EveryTier.TOTALS + " FOR TIMESTAMP AS OF TIMESTAMP '" + tiers.earlier + " UTC'"))
                    .isEqualTo(tiers.earlierTotals);
            each.assertThat(read(
                            FILES,
                            replica,
                            "SELECT name, _valid_to IS NULL FROM \"item$history\" WHERE id = 6 ORDER BY _valid_from"))
                    .containsExactly(List.of("né6", "false"), List.of("hot", "true"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void readsOldFilesUnderAChangedSchemaAndRefusesValuesThatTrinoLacks(String lake) {
        try (Replica replica = new Replica("""
                CREATE TABLE "Part" (id int PRIMARY KEY, "Odd name.é" text, s smallint, n int, r real, m numeric(5,2), gone int);
                INSERT INTO "Part" SELECT g, 'v' || g, g, g, g / 4.0, g / 4.0, g FROM generate_series(1, 20) g;
                CREATE TABLE edge (id int PRIMARY KEY, born date, seen timestamp, paid timestamptz, paids timestamptz[]);
                INSERT INTO edge VALUES (1, '2031-05-06', '2031-05-06', '2031-05-06Z', '{}'),
                  (2, 'infinity', '-infinity', 'infinity', '{-infinity}')""")) {
            replica.start("lake = '" + lake + "'", "warm = '1h'");
            replica.sql("SYNC $source TO WARM; ALTER TIERING PAUSE");
            replica.write("""
                    ALTER TABLE "Part" ALTER s TYPE int, ALTER n TYPE bigint, ALTER r TYPE float8, ALTER m TYPE numeric(30,2), DROP gone,
                      ADD gone text, ADD level int DEFAULT 7; ALTER TABLE "Part" RENAME s TO renamed""", "UPDATE \"Part\" SET n = 5000000000, gone = 'back', level = NULL WHERE id = 3");
            for (String sync : List.of("SYNC $source", "ALTER TIERING RESUME; SYNC $source TO WARM")) {
                replica.sql(sync);
                assertSame(replica, "SELECT * FROM \"Part\" ORDER BY id", FILES);
                assertSame(
                        replica,
                        "SELECT id, level FROM \"Part\" WHERE n IN (2, 4, 5000000000) AND m > 0.6 AND renamed < 9 ORDER BY id",
                        FILES);
            }

            for (String column : List.of("born", "seen", "paid", "paids")) {
                assertRefused(replica, "SELECT " + column + " FROM edge", "Column " + column + " holds");
            }
            each.assertThatThrownBy(() -> read(THROUGH_SERVER, replica, "SELECT max(paid) FROM edge"))
                    .hasMessageContaining("holds infinity");
            String finite = "SELECT born, seen, paid, cardinality(paids) FROM edge";
            assertSame(replica, finite + " WHERE born < DATE '9999-01-01'", FILES, THROUGH_SERVER);
            replica.sql("ALTER TIERING PAUSE");
            replica.write("DELETE FROM edge WHERE id = 2");
            replica.sql("SYNC $source");
            assertSame(replica, finite, FILES);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void nativeTablesAndStreamsAreReadAlike(String lake) {
        Streamhouse house = Shared.streamhouse();
        house.sql("""
                CREATE SCHEMA trino; CREATE TABLE trino.shift (ends TIME, staff INT) WITH (lake = '%1$s');
                CREATE STREAM trino.clicks (page TEXT) WITH (lake = '%1$s');
                INSERT INTO trino.shift VALUES ('16:00:00', 1), ('16:00:00', 1), ('24:00:00', 2); INSERT INTO trino.clicks VALUES ('a');
                SYNC trino TO WARM; ALTER TIERING PAUSE;
                UPDATE trino.shift SET staff = 3 WHERE staff = 1; INSERT INTO trino.clicks VALUES ('a'), ('b')""".formatted(lake));
        try {
            String path = FILES + "/trino";
            each.assertThat(trino.query(path, "SELECT * FROM clicks ORDER BY 1"))
                    .containsExactly(List.of("a"), List.of("a"), List.of("b"));
            each.assertThat(trino.query(path, "SELECT * FROM shift WHERE ends > TIME '15:00:00' AND staff = 3"))
                    .containsExactly(List.of("16:00:00.000000", "3"), List.of("16:00:00.000000", "3"));
            each.assertThatThrownBy(() -> trino.query(path, "SELECT * FROM shift"))
                    .hasMessageContaining("Column ends holds 24:00:00");
        } finally {
            house.sql("ALTER TIERING RESUME; DROP SCHEMA trino CASCADE");
        }
    }

    @Test
    void listsTablesAndRefusesWhatItCannotDo() throws SQLException {
        try (Replica replica = new Replica(
                "CREATE TABLE few (id int PRIMARY KEY, note text); INSERT INTO few VALUES (1, 'a'), (2, 'b'); CREATE TABLE keyless (n int)")) {
            replica.start();
            each.assertThat(read(FILES, replica, "SHOW SCHEMAS")).contains(List.of(replica.name), List.of("sys"));
            each.assertThat(read(FILES, replica, "SHOW TABLES")).contains(List.of("few"));
            each.assertThat(read(
                            FILES,
                            replica,
                            "SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_schema = '"
                                    + replica.name + "' ORDER BY 2"))
                    .containsExactly(List.of("few", "id", "integer"), List.of("few", "note", "varchar"));
            each.assertThat(read(FILES, replica, "SHOW STATS FOR few"))
                    .anyMatch(row -> row.get(0) == null && row.get(4) != null);
            each.assertThat(read(FILES, replica, "SELECT state FROM sys.sources WHERE name = '" + replica.name + "'"))
                    .isEqualTo(replica.sql("SELECT state FROM sys.sources WHERE name = '$source'")
                            .rows());

            assertRefused(replica, "SELECT * FROM missing", "does not exist");
            assertRefused(replica, "SELECT * FROM keyless", "no primary key");
            assertRefused(replica, "SELECT * FROM few FOR VERSION AS OF 1", "FOR TIMESTAMP AS OF");
            assertRefused(replica, "SELECT * FROM few FOR TIMESTAMP AS OF DATE '2001-01-01'", "TIME_NOT_KEPT");
            for (String write : List.of(
                    "INSERT INTO few VALUES (3, 'c')", "UPDATE few SET note = 'c'", "DELETE FROM few WHERE id = 1")) {
                assertRefused(replica, write, "only reads");
            }
            assertRefused(replica, "DROP TABLE few", "does not support");
            trino.attach("stranger", replica.house, "streamhouse.token=wrong");
            each.assertThatThrownBy(() -> read("stranger", replica, "SELECT * FROM few"))
                    .hasMessageContaining("UNAUTHENTICATED");
            each.assertThatThrownBy(() -> trino.attach("misspelt", replica.house, "streamhouse.url=localhost:7480"))
                    .hasStackTraceContaining("must be like");

            try (Connection connection = trino.connect(FILES + "/" + replica.name)) {
                connection.setAutoCommit(false);
                each.assertThat(JdbcRows.of(connection, "SELECT count(*) FROM few"))
                        .containsExactly(List.of("2"));
                replica.write("DELETE FROM few WHERE id = 1");
                replica.sql("SYNC $source");
                each.assertThat(JdbcRows.of(connection, "SELECT count(*) FROM few"))
                        .containsExactly(List.of("1"));
                connection.commit();
            }
        }
    }

    @Test
    void trinosIcebergConnectorReadsTheRestCatalog() {
        try (EveryTier tiers = new EveryTier("iceberg", EveryTier.FEW)) {
            Replica replica = tiers.replica;
            trino.attachIceberg("lake", replica.house, "default");
            trino.attachIceberg("fresh", replica.house, "default$fresh");
            each.assertThat(read("lake", replica, "SHOW TABLES")).containsExactly(List.of("item"), List.of("kind"));
            each.assertThat(read("lake", replica, EveryTier.TOTALS)).isEqualTo(tiers.warmTotals);
            each.assertThat(read("lake", replica, EveryTier.TOTALS + " FOR VERSION AS OF 'cold'"))
                    .isEqualTo(tiers.earlierTotals);
            each.assertThat(read(
                            FILES,
                            replica,
                            "SELECT k.id, k.label, old.label FROM kind k JOIN lake." + replica.name
                                    + ".kind old ON k.id = old.id AND k.label <> old.label"))
                    .containsExactly(List.of("3", "changed", "kind 3"));

            replica.sql("ALTER TIERING RESUME");
            assertSame(replica, EveryTier.VALUES, "fresh");
            replica.write("DELETE FROM item WHERE id % 11 = 0");
            assertSame(replica, EveryTier.TOTALS, "fresh");
            each.assertThatThrownBy(() -> read("lake", replica, "DELETE FROM kind WHERE id = 1"))
                    .isInstanceOf(Trino.Failed.class);
            assertSame(replica, "SELECT * FROM kind ORDER BY id", "fresh");
        }
    }

    @Test
    void readsAWarehouseOnS3() {
        String table =
                "CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t SELECT g, 'v' || g FROM generate_series(1, 50) g";
        try (SeaweedFs s3 = SeaweedFs.start();
                Streamhouse house = Streamhouse.startOn(s3);
                Replica replica = new Replica(house, Shared.postgres(), table)) {
            String[] access = {
                "fs.s3.enabled=true",
                "s3.endpoint=" + s3.endpoint(),
                "s3.region=" + SeaweedFs.REGION,
                "s3.path-style-access=true",
                "s3.aws-access-key=" + s3.accessKey(),
                "s3.aws-secret-key=" + s3.secretKey()
            };
            trino.attach("s3", house, access);
            trino.attach("s3_unset", house);
            trino.attachIceberg("s3_fresh", house, "default$fresh", access);
            replica.start("warm = '1h'");
            replica.sql("SYNC $source TO WARM");
            replica.write("DELETE FROM t WHERE id < 5; UPDATE t SET note = NULL WHERE id = 9");
            replica.sql("SYNC $source");
            assertSame(replica, "SELECT * FROM t ORDER BY id", "s3", "s3_fresh");
            each.assertThatThrownBy(() -> read("s3_unset", replica, "SELECT * FROM t"))
                    .hasMessageContaining("fs.s3.enabled");
        }
    }
}
