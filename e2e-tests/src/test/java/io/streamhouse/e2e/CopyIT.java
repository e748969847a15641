package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A first copy that is slow, and is interrupted. */
class CopyIT {
    private static final String WRITES = """
            UPDATE item SET v = v + 1 WHERE id % 97 = $n; DELETE FROM item WHERE id % 101 = $n;
            UPDATE item SET id = -id WHERE id % 103 = $n AND manual IS NULL; INSERT INTO item VALUES (100000 + $n, 0, NULL);
            UPDATE item SET v = v + 1 WHERE manual IS NOT NULL""";

    @Test
    void aThrottledCopyResumesAfterACrashAndAPauseWhileItsRowsChange() {
        try (Replica replica = new Replica("""
                CREATE TABLE item (id int PRIMARY KEY, v int, manual text); ALTER TABLE item ALTER manual SET STORAGE EXTERNAL;
                INSERT INTO item SELECT g, 0, CASE WHEN g % 500 = 0 THEN repeat(md5(g::text), 200) END FROM generate_series(1, 90000) g""")) {
            replica.sql("CREATE SOURCE $source FROM POSTGRES '" + replica.postgres.url(replica.name)
                    + "' WITH (copy_rate = '2000')");
            writeAround(replica, 1, 4_000);
            replica.house.restart();
            writeAround(replica, 3, 10_000);
            replica.sql("ALTER SOURCE $source PAUSE");
            // Frees room in the blocks that were read, for rows to move into.
            replica.write("VACUUM item", WRITES.replace("$n", "5"));
            replica.sql("ALTER SOURCE $source SET (copy_rate = 'default'); ALTER SOURCE $source RESUME");

            replica.assertSame("SELECT id, v, md5(manual) FROM item ORDER BY id");
            assertThat(replica.house.logs().split(replica.name + ".item resumes its copy", -1))
                    .hasSize(3);
            assertThat(replica.recopies("item")).isZero();
            assertThat(replica.refusal("ALTER SOURCE $source SET (copy_rate = 'fast')")
                            .getMessage())
                    .contains("rows a second");
        }
    }

    private static void writeAround(Replica replica, int round, long copiedRows) {
        replica.write(WRITES.replace("$n", Integer.toString(round)));
        for (long rows : List.of(copiedRows, copiedRows + 2_000)) {
            Await.until(
                    rows + " rows are copied",
                    () -> !replica.system("tables", "item", "state", "copied_rows > " + rows)
                            .isEmpty());
            // Unlike SYNC it waits only for the next cut, from which on the copy's last checkpoint counts.
            assertThat(replica.sql("VERIFY TABLE item").column("state")).containsExactly("copying");
            replica.write(WRITES.replace("$n", Long.toString(round + rows / 100 % 90))
                    .replace("100000", Long.toString(200000 + rows)));
        }
    }

    @Test
    void aCopyLetsStatementsThroughThatNeedTheWholeTable() {
        try (Replica replica = new Replica("""
                CREATE TABLE item (id int PRIMARY KEY, v int, manual text);
                INSERT INTO item SELECT g, 0, NULL FROM generate_series(1, 40000) g;
                CREATE TABLE note (v int); ALTER TABLE note REPLICA IDENTITY FULL;
                INSERT INTO note SELECT g % 100 FROM generate_series(1, 40000) g""")) {
            replica.sql("CREATE SOURCE $source FROM POSTGRES '" + replica.postgres.url(replica.name)
                    + "' WITH (copy_rate = '200')");
            for (String table : List.of("item", "note")) {
                Await.until(
                        table + " is being copied",
                        () -> !replica.system("tables", table, "state", "copied_rows > 0")
                                .isEmpty());
            }
            replica.write(
                    "SET lock_timeout = '30s'; BEGIN; LOCK TABLE item; " + WRITES.replace("$n", "1") + "; COMMIT",
                    "SET lock_timeout = '30s'; ALTER TABLE note ADD w int DEFAULT 1");
            replica.sql("ALTER SOURCE $source SET (copy_rate = 'default')");

            replica.assertSame("SELECT id, v FROM item ORDER BY id");
            replica.assertSame("SELECT v, sum(w) FROM note GROUP BY v ORDER BY v");
            assertThat(replica.house.logs()).contains("The copy of public.item gave way");
            assertThat(replica.recopies("item")).isZero();
        }
    }

    @Test
    void aCopyThatACascadeOvertakesStopsAtOnceAndSaysWhy() {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE cart (id int PRIMARY KEY); INSERT INTO cart VALUES (0), (1);
                CREATE TABLE line (id int PRIMARY KEY, cart int, FOREIGN KEY (cart) REFERENCES cart (id) ON DELETE CASCADE);
                INSERT INTO line WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 900) SELECT i, i % 2 FROM s""")) {
            replica.sql("CREATE SOURCE $source FROM MYSQL '" + replica.mysql.url(replica.name)
                    + "' WITH (copy_rate = '2')");
            Await.until(
                    "the copy runs",
                    () -> !replica.system("tables", "line", "state", "copied_rows > 0")
                            .isEmpty());
            replica.write("DELETE FROM cart WHERE id = 1");
            Await.until(
                    "a notice says why it starts over",
                    () -> !replica.sql(
                                    "SELECT 1 FROM sys.notices WHERE message LIKE '%$source.line has started over%cascaded%'")
                            .rows()
                            .isEmpty());
            replica.sql("ALTER SOURCE $source SET (copy_rate = 'default')");
            replica.assertSame("SELECT * FROM line ORDER BY id");
        }
    }

    @Test
    void aMySqlCopyLetsABackupFlushItsTable() {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE scan (id int PRIMARY KEY, page blob);
                INSERT INTO scan WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 500) SELECT i, repeat('x', 50000) FROM s""")) {
            replica.sql("CREATE SOURCE $source FROM MYSQL '" + replica.mysql.url(replica.name)
                    + "' WITH (copy_rate = '2')");
            Await.until(
                    "the copy runs",
                    () -> !replica.system("tables", "scan", "state", "copied_rows > 0")
                            .isEmpty());
            replica.write("SET lock_wait_timeout = 30; FLUSH TABLES scan");
            replica.sql("ALTER SOURCE $source SET (copy_rate = 'default')");
            replica.assertSame("SELECT count(*), sum(id) FROM scan");
            assertThat(replica.recopyReasons("scan")).anyMatch(reason -> reason.contains("gave way"));
        }
    }
}
