package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.MySql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks of a MySQL source, and its copies and its log through writes, restarts and losses. */
class MySqlSourceIT {
    private static final String ALL = "SELECT * FROM t ORDER BY id";
    private static final String SOME_GTIDS =
            "SET GLOBAL enforce_gtid_consistency = ON, gtid_mode = OFF_PERMISSIVE; SET GLOBAL gtid_mode = ON_PERMISSIVE";
    private static final String NO_GTIDS =
            "SET GLOBAL gtid_mode = OFF_PERMISSIVE; SET GLOBAL gtid_mode = OFF, enforce_gtid_consistency = OFF";

    @Test
    void aSourceThatCannotWorkIsRefusedWithItsRemedy() {
        try (MySqlReplica replica = new MySqlReplica("CREATE TABLE t (id int PRIMARY KEY)")) {
            MySql mysql = replica.mysql;
            String url = mysql.url(replica.name);
            Function<String, String> refusal = other -> {
                Refusal refused = replica.refusal("CREATE SOURCE $source FROM MYSQL '" + other + "'");
                return refused.getMessage() + " " + refused.hint();
            };
            assertThat(refusal.apply(url.replace(mysql.password(), "not-this")))
                    .contains("SOURCE_AUTHENTICATION_FAILED")
                    .doesNotContain("not-this");
            assertThat(refusal.apply(url + "x")).contains("has no database");
            assertThat(refusal.apply(url + "?ssl-mode=VERIFY_CA")).contains("ssl-ca");
            assertThat(refusal.apply(url + "?ssl-ca=/no/such/file")).contains("cannot be read");
            replica.write("CREATE USER reader IDENTIFIED BY '" + mysql.password()
                    + "'; GRANT SELECT, REPLICATION CLIENT ON *.* TO reader");
            assertThat(refusal.apply(url.replace(MySql.USER + ":", "reader:")))
                    .contains("GRANT SELECT, REPLICATION SLAVE");
            try {
                replica.write("SET GLOBAL binlog_row_image = MINIMAL");
                assertThat(refusal.apply(url)).contains("SET PERSIST binlog_row_image = 'FULL'");
                Reply checks = replica.sql("CHECK SOURCE $source FROM MYSQL '" + url + "'");
                assertThat(checks.column("state")).containsOnlyOnce("failed").endsWith("passed");
                assertThat(checks.column("check_name")
                                .get(checks.column("state").indexOf("failed")))
                        .contains("binlog_row_image");
            } finally {
                replica.write("SET GLOBAL binlog_row_image = FULL");
            }
        }
    }

    @Test
    void aUserWhoMayOnlyLockGetsCopiesOverVerifiedTls(@TempDir Path folder) throws IOException {
        try (MySqlReplica replica = new MySqlReplica(
                "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE bag (a int); INSERT INTO t VALUES (1); INSERT INTO bag VALUES (1)")) {
            replica.write(
                    "CREATE USER locker IDENTIFIED BY 'sécret' REQUIRE SSL; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO locker",
                    "GRANT SELECT ON " + replica.name + ".* TO locker");
            String create = "CREATE SOURCE $source FROM MYSQL 'mysql://locker:sécret@127.0.0.1:" + replica.mysql.port()
                    + "/" + replica.name + "?ssl-ca="
                    + Files.writeString(folder.resolve("ca.pem"), replica.mysql.authority());
            assertThat(replica.refusal(create + "'").hint()).contains("GRANT LOCK TABLES");
            replica.write("GRANT LOCK TABLES ON " + replica.name + ".* TO locker");
            // The certificate that a server makes for itself names no host.
            assertThat(replica.refusal(create + "&ssl-mode=VERIFY_IDENTITY'").toString())
                    .contains("SOURCE_UNREACHABLE");
            replica.sql(create + "'; SYNC $source");
            replica.write("INSERT INTO t VALUES (2); INSERT INTO bag VALUES (1)");
            replica.assertVerified();
        }
    }

    @Test
    void copiesUnderWritesResumeAndEndEqual() throws Exception {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE t (w varchar(9), id int, n int, PRIMARY KEY (w, id)); CREATE TABLE bag (n int);
                SET cte_max_recursion_depth = 100000;
                INSERT INTO t WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 59999) SELECT ELT(1 + i % 3, 'a', 'B', 'é'), i, 0 FROM s""")) {
            AtomicBoolean writing = new AtomicBoolean(true);
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> writeWhile(writing, replica));
            try {
                replica.sql("CREATE SOURCE $source FROM MYSQL '" + replica.mysql.url(replica.name)
                        + "' WITH (copy_rate = '5000')");
                Await.until(
                        "the copy is past its first checkpoint",
                        () -> Long.parseLong(replica.system("tables", "t", "coalesce(copied_rows, 0)")
                                        .get(0))
                                > 20_000);
                // Unlike SYNC it waits only for the next cut, from which on the checkpoint counts.
                assertThat(replica.sql("VERIFY TABLE t").column("state")).containsExactly("copying");
                replica.sql("ALTER SOURCE $source PAUSE; ALTER SOURCE $source SET (copy_rate = '20000')");
                replica.sql("ALTER SOURCE $source RESUME; SYNC $source");
                replica.assertVerified();
            } finally {
                writing.set(false);
                writer.get();
            }
            replica.assertSame("SELECT count(*), sum(n), sum(id), (SELECT count(*) FROM bag) FROM t");
            assertThat(replica.house.logs()).contains(replica.name + ".t resumes its copy");
            assertThat(List.of("t", "bag")).flatMap(replica::recopyReasons).isEmpty();
        }
    }

    private static void writeWhile(AtomicBoolean writing, MySqlReplica replica) {
        Random random = new Random(1);
        try (Connection connection = replica.mysql.connect(replica.name);
                Statement statement = connection.createStatement()) {
            while (writing.get()) {
                statement.execute(
                        """
                        BEGIN; UPDATE t SET n = n + 1 WHERE w = 'B' AND id = %d; UPDATE IGNORE t SET w = 'a' WHERE w = 'é' AND id = %d;
                        DELETE FROM t WHERE w = 'a' AND id = %d; INSERT INTO bag VALUES (1); COMMIT; DO SLEEP(0.01)""".formatted(random.nextInt(60_000), random.nextInt(60_000), random.nextInt(60_000)));
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void aCopyGivesWayToDdl() {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE t (id int PRIMARY KEY);
                INSERT INTO t WITH RECURSIVE s(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM s WHERE i < 900) SELECT i FROM s""")) {
            replica.sql("CREATE SOURCE $source FROM MYSQL '" + replica.mysql.url(replica.name)
                    + "' WITH (copy_rate = '5')");
            Await.until(
                    "the copy runs",
                    () -> !replica.system("tables", "t", "coalesce(copied_rows, 0)")
                            .get(0)
                            .equals("0"));
            replica.write("SET lock_wait_timeout = 60; TRUNCATE t; INSERT INTO t VALUES (1)");
            replica.assertSame(ALL);
        }
    }

    @Test
    void aRestartResumesAndALostLogIsMendedByACopy() {
        try (MySqlReplica replica = new MySqlReplica("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")) {
            replica.start();
            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write("INSERT INTO t VALUES (2)");
            replica.mysql.crash();
            replica.mysql.restart();

            replica.write(
                    "INSERT INTO t VALUES (3); SET GLOBAL binlog_checksum = NONE; INSERT INTO t VALUES (4); SET GLOBAL binlog_checksum = CRC32");
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame(ALL);
            replica.write(
                    SOME_GTIDS,
                    "INSERT INTO t VALUES (10); SET gtid_next = 'AUTOMATIC:tagged'; INSERT INTO t VALUES (11)");
            replica.assertSame(ALL);
            assertThat(replica.recopyReasons("t")).isEmpty();

            // Without GTIDs the server refuses to send a transaction that has one.
            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write("INSERT INTO t VALUES (12)", NO_GTIDS);
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame(ALL);

            replica.sql("ALTER TABLE t CLASSIFY id AS moved; ALTER SOURCE $source PAUSE");
            replica.write(
                    "RENAME TABLE t TO former; CREATE TABLE t LIKE former; INSERT INTO t VALUES (1), (5); FLUSH BINARY LOGS");
            Await.until("the log is purged", () -> {
                // The server keeps a file until it notices that its reader has gone.
                List<List<String>> files = replica.inSource("SHOW BINARY LOGS");
                replica.write(
                        "PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
                return files.size() == 1;
            });
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame(ALL);
            assertThat(replica.recopyReasons("t"))
                    .hasSize(2)
                    .allMatch(reason -> reason.contains("no longer reaches back"));
            assertThat(replica.classified()).containsExactly("former.id", "t.id");

            replica.write("INSERT INTO t VALUES (6); RESET BINARY LOGS AND GTIDS; INSERT INTO t VALUES (7)");
            replica.assertSame(ALL);
            replica.write("DELETE FROM t WHERE id = 1");
            replica.assertVerified();
        }
    }
}
