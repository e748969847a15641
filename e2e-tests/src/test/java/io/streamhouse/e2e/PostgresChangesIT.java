package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Every kind of table and change ends equal to the source, or is refused by name. */
class PostgresChangesIT {
    @Test
    void keysMoveAndLargeValuesSurviveUpdatesThatLeaveThemAlone() {
        try (Replica replica = new Replica("""
                CREATE TABLE "Line Itém" ("Order" int, site text, n int, "a""b" text, __offset int[], PRIMARY KEY (site, "Order"));
                ALTER TABLE "Line Itém" ALTER "a""b" SET STORAGE EXTERNAL, ALTER __offset SET STORAGE EXTERNAL;
                INSERT INTO "Line Itém" SELECT g, '', 0, repeat(md5(g::text), 500), array_fill(g, ARRAY[3000]) FROM generate_series(1, 3) g;
                CREATE TABLE whole (LIKE "Line Itém" INCLUDING ALL); ALTER TABLE whole REPLICA IDENTITY FULL; INSERT INTO whole TABLE "Line Itém";
                CREATE TABLE indexed (LIKE "Line Itém" INCLUDING STORAGE); CREATE UNIQUE INDEX one ON indexed ("Order") INCLUDE (n);
                ALTER TABLE indexed REPLICA IDENTITY USING INDEX one; INSERT INTO indexed TABLE "Line Itém"
                """)) {
            replica.start();
            for (String table : List.of("\"Line Itém\"", "whole", "indexed")) {
                replica.write("""
                        UPDATE %1$s SET n = 1; UPDATE %1$s SET "Order" = 0 WHERE "Order" = 1; UPDATE %1$s SET "Order" = 1 WHERE "Order" = 2;
                        UPDATE %1$s SET "Order" = 2, n = 5 WHERE "Order" = 0; DELETE FROM %1$s WHERE "Order" = 3;
                        INSERT INTO %1$s VALUES (3, 'x', 0, repeat('new', 9000)); UPDATE %1$s SET n = 7 WHERE "Order" = 3""".formatted(table));
                replica.assertSame(
                        "SELECT \"Order\", site, n, md5(\"a\"\"b\"), __offset[3000] FROM " + table + " ORDER BY 1");
                assertThat(replica.recopies(table.replace("\"", ""))).isZero();
            }
            assertThat(replica.sql("SELECT n FROM whole WHERE site = '' AND \"Order\" = 2")
                            .value())
                    .isEqualTo("5");
        }
    }

    @Test
    void truncateNeedsNoCopy() {
        try (Replica replica = new Replica(
                "CREATE TABLE rate (code text PRIMARY KEY, n int); INSERT INTO rate VALUES ('a', 1), ('b', 2)")) {
            replica.start();
            replica.assertSame("SELECT * FROM rate ORDER BY 1");
            replica.write(
                    "INSERT INTO rate VALUES ('c', 3); TRUNCATE rate; INSERT INTO rate VALUES ('a', 8); TRUNCATE rate; INSERT INTO rate VALUES ('b', 9)",
                    "VACUUM FULL rate");
            replica.assertSame("SELECT * FROM rate ORDER BY 1");
            assertThat(replica.recopies("rate")).isZero();
        }
    }

    @Test
    void ddlThatLogsNoRowsIsNeverMissed() {
        try (Replica replica = new Replica("""
                CREATE TYPE grade AS ENUM ('low', 'high'); CREATE DOMAIN graded AS grade[];
                CREATE TABLE tank (id int PRIMARY KEY, g graded, vol int, note text); INSERT INTO tank VALUES (1, '{low}', 300, 'x')""")) {
            replica.start();
            for (String change : List.of(
                    "ALTER TABLE tank DROP note, ADD note text",
                    "ALTER TABLE tank ALTER vol TYPE int USING vol * 2",
                    "ALTER TYPE grade RENAME VALUE 'low' TO 'least'",
                    "ALTER TABLE tank ADD class text DEFAULT 'std', ADD token uuid DEFAULT gen_random_uuid()",
                    "ALTER TABLE tank RENAME vol TO litres; ALTER TABLE tank ALTER litres TYPE bigint; UPDATE tank SET litres = 5000000000",
                    "ALTER TABLE tank ADD brief int; INSERT INTO tank (id, brief) VALUES (2, 2); ALTER TABLE tank DROP brief",
                    "ALTER TABLE tank DROP CONSTRAINT tank_pkey, ADD PRIMARY KEY (token); UPDATE tank SET id = 7")) {
                replica.write(change);
                List<List<String>> expected = replica.inSource("SELECT * FROM tank ORDER BY id, g");
                expected.forEach(row -> row.set(
                        1,
                        row.get(1) == null
                                ? null
                                : row.get(1).replace("{", "[\"").replace("}", "\"]")));
                replica.assertRows("SELECT * FROM tank ORDER BY id, g", expected);
            }
        }
    }

    @Test
    void partitionsComeAndGo() {
        try (Replica replica = new Replica("""
                CREATE TABLE trip (id int, zone int, km int, PRIMARY KEY (id, zone)) PARTITION BY LIST (zone);
                CREATE TABLE trip_1 PARTITION OF trip FOR VALUES IN (1); INSERT INTO trip VALUES (1, 1, 5), (2, 1, 6)""")) {
            assertThat(replica.start().column("table_name")).containsExactly("trip");
            replica.write("CREATE TABLE trip_2 PARTITION OF trip FOR VALUES IN (2)");
            replica.sql("SYNC $source");
            replica.write("UPDATE trip SET zone = 2 WHERE id = 1");
            replica.assertSame("SELECT * FROM trip ORDER BY 1");
            assertThat(replica.recopies("trip")).isZero();
            for (String change : List.of(
                    "CREATE TABLE trip_3 (km int, zone int NOT NULL, id int NOT NULL); INSERT INTO trip_3 VALUES (9, 3, 3); ALTER TABLE trip ATTACH PARTITION trip_3 FOR VALUES IN (3)",
                    "UPDATE trip SET km = km + 1",
                    "TRUNCATE trip_2",
                    "ALTER TABLE trip DETACH PARTITION trip_1")) {
                replica.write(change);
                replica.assertSame("SELECT * FROM trip ORDER BY 1");
            }
            replica.assertSame("SELECT * FROM trip_1");
        }
    }

    @Test
    void tablesAreCreatedRenamedSwappedAndDroppedWhileItRuns() {
        try (Replica replica = new Replica("CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1)")) {
            replica.start();
            replica.write(
                    "CREATE TABLE b (id int PRIMARY KEY); INSERT INTO b VALUES (2); CREATE SCHEMA sales; CREATE TABLE sales.leads (id int PRIMARY KEY); INSERT INTO sales.leads VALUES (9)");
            replica.assertRows("SELECT * FROM b, " + replica.name + "_sales.leads", List.of(List.of("2", "9")));
            replica.write(
                    "ALTER TABLE a RENAME TO c; ALTER TABLE b RENAME TO a; ALTER TABLE c RENAME TO b; INSERT INTO a VALUES (3)");
            replica.assertSame("SELECT 'a', id FROM a UNION ALL SELECT 'b', id FROM b ORDER BY 1, 2");
            Path lake = Path.of(
                    replica.system("tables", "b", "warm_location").get(0).replace("file:", ""));
            assertThat(lake).exists();

            replica.write("DROP TABLE b; ALTER TABLE a RENAME TO d");
            replica.assertSame("SELECT * FROM d ORDER BY 1");
            assertThat(replica.refusal("SELECT * FROM b").code()).isEqualTo("TABLE_NOT_FOUND");
            Await.until("the dropped table's lake files are gone", () -> !Files.exists(lake));
        }
    }

    @Test
    void policiesFollowATableThatIsRenamedWhileItIsNotLive() {
        try (Replica replica = new Replica("CREATE TABLE a (id int PRIMARY KEY, email text)")) {
            replica.start();
            replica.sql("ALTER TABLE a CLASSIFY email AS moved");
            replica.write("ALTER TABLE a ADD \"ID\" int");
            replica.sql("SYNC $source");
            assertThat(replica.system("tables", "a", "state")).containsExactly("refused");
            replica.write(
                    "BEGIN; ALTER TABLE a RENAME TO b; ALTER TABLE b RENAME email TO mail; ALTER TABLE b DROP \"ID\"; CREATE TABLE other (LIKE b INCLUDING ALL); COMMIT");
            replica.sql("SYNC $source");
            assertThat(replica.classified()).containsExactly("b.mail");
        }
    }

    @Test
    void aTransactionThatIsOpenAcrossTheStartOfACopyIsNotLost() throws SQLException {
        try (Replica replica = new Replica("CREATE TABLE first (id int PRIMARY KEY)")) {
            replica.start();
            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write("CREATE TABLE late (id int PRIMARY KEY, n int); INSERT INTO late VALUES (1, 0)");
            try (Connection open = replica.postgres.connect(replica.name);
                    Statement statement = open.createStatement()) {
                open.setAutoCommit(false);
                statement.execute("UPDATE late SET n = 1");
                replica.sql("ALTER SOURCE $source RESUME");
                Await.until(
                        "the copy says that it waits",
                        () -> replica.sql("SELECT count(*) FROM sys.notices WHERE message LIKE '%late waits for%'")
                                        .number()
                                == 1);
                replica.write("INSERT INTO first VALUES (1); INSERT INTO late VALUES (2, 2)");
                Await.until(
                        "the other table flows on",
                        () -> replica.sql("SELECT count(*) FROM first").number() == 1);
                assertThat(replica.refusal("SELECT * FROM late").code()).isEqualTo("TABLE_NOT_READY");
                open.commit();
            }
            replica.assertSame("SELECT * FROM late ORDER BY 1");
        }
    }

    @Test
    void aTableThatCannotBeKeptRightIsRefusedAndItsApplicationIsNotHarmed() {
        try (Replica replica = new Replica("""
                CREATE TABLE good (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED); INSERT INTO good VALUES (1);
                CREATE TABLE keyless (n int); INSERT INTO keyless VALUES (1); CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE);
                CREATE UNLOGGED TABLE fleeting (id int PRIMARY KEY); CREATE TABLE twins (id int PRIMARY KEY, "ID" int)""")) {
            assertThat(replica.start().column("state"))
                    .containsExactly("refused", "refused", "live", "refused", "refused");
            Map.of(
                            "keyless",
                            "REPLICA IDENTITY FULL",
                            "deferred",
                            "deferrable",
                            "fleeting",
                            "SET LOGGED",
                            "twins",
                            "letter case")
                    .forEach((table, remedy) -> {
                        Refusal refusal = replica.refusal("SELECT * FROM " + table);
                        assertThat(refusal.code()).isEqualTo("TABLE_REFUSED");
                        assertThat(refusal.getMessage()).contains(table, remedy);
                    });
            assertThat(replica.system("notices", "good", "column_name")).containsExactly("twice");

            replica.write(
                    "UPDATE keyless SET n = 2; DELETE FROM deferred",
                    "ALTER TABLE keyless ADD PRIMARY KEY (n); ALTER TABLE good DROP CONSTRAINT good_pkey");
            replica.assertSame("SELECT * FROM keyless");
            replica.write("UPDATE good SET id = 5");
            assertThat(replica.refusal("SELECT * FROM good").code()).isEqualTo("TABLE_REFUSED");
        }
    }

    @Test
    void aTableWithoutAUsableKeyKeepsItsEqualRows() {
        try (Replica replica = new Replica("""
                CREATE TABLE swipes (door text, badge int, photo text); ALTER TABLE swipes REPLICA IDENTITY FULL;
                ALTER TABLE swipes ALTER photo SET STORAGE EXTERNAL;
                INSERT INTO swipes SELECT 'n', nullif(i % 3, 0) FROM generate_series(1, 20000) i;
                INSERT INTO swipes SELECT 's', 1, repeat('x', 9000) FROM generate_series(1, 2);
                CREATE TABLE ranks (id int PRIMARY KEY DEFERRABLE, who text); ALTER TABLE ranks REPLICA IDENTITY FULL;
                INSERT INTO ranks VALUES (1, 'a'), (2, 'b'), (3, 'c')""")) {
            replica.start();
            replica.write(
                    "DELETE FROM swipes WHERE ctid IN (SELECT ctid FROM swipes WHERE badge IS NULL LIMIT 5)",
                    "UPDATE swipes SET badge = 2 WHERE badge = 1; INSERT INTO swipes VALUES ('n', 2), (NULL, NULL)",
                    "UPDATE ranks SET id = id + 1");
            replica.assertSame("SELECT door, badge, md5(photo), count(*) FROM swipes GROUP BY 1, 2, 3 ORDER BY 1, 2");
            replica.assertSame("SELECT * FROM ranks ORDER BY id");
            assertThat(replica.recopies("swipes") + replica.recopies("ranks")).isZero();
        }
    }
}
