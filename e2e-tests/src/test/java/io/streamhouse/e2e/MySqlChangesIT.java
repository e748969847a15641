package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Every kind of MySQL's tables, transactions and DDL. */
class MySqlChangesIT {
    private static final String ALL = "SELECT * FROM t ORDER BY id";

    @Test
    void everyKindOfTableFollowsItsChanges() {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE words (w varchar(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY, n int);
                CREATE TABLE bag (a int, b text);
                CREATE TABLE uniq (a int, b int NOT NULL, UNIQUE (a), UNIQUE (b));
                CREATE TABLE made (id int PRIMARY KEY, v int AS (id * 2) VIRTUAL, s int AS (id + 1) STORED, hidden int DEFAULT 7 INVISIBLE,
                  tags json, INDEX ((id + 5)), INDEX ((CAST(tags AS UNSIGNED ARRAY))));
                CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE);
                CREATE TABLE `é ``?'.` (`a?``'` int PRIMARY KEY);
                CREATE TABLE old (id int PRIMARY KEY) ENGINE = MyISAM;
                CREATE VIEW seen AS SELECT 1;
                INSERT INTO words VALUES ('a', 1), ('b', 2); INSERT INTO bag VALUES (1, 'x'), (1, 'x'), (NULL, NULL);
                INSERT INTO uniq VALUES (NULL, 1), (NULL, 2); INSERT INTO made (id, tags) VALUES (1, '[1]'); INSERT INTO parts VALUES (1), (11)""")) {
            replica.start();
            replica.write("""
                    UPDATE words SET w = 'Á' WHERE w = 'a'; REPLACE INTO words VALUES ('B', 3);
                    DELETE FROM bag WHERE a = 1 LIMIT 1; UPDATE bag SET b = 'y'; UPDATE uniq SET b = b + 10;
                    INSERT INTO made (id, tags) VALUES (2, '[2]'), (3, NULL); UPDATE made SET id = 9 WHERE id = 1; DELETE FROM made WHERE id = 3;
                    UPDATE parts SET id = 12 WHERE id = 1; INSERT INTO `é ``?'.` VALUES (1); TRUNCATE `é ``?'.`; INSERT INTO `é ``?'.` VALUES (2);
                    CREATE TABLE later (PRIMARY KEY (id)) SELECT id FROM parts""");
            replica.assertSame("SELECT * FROM words ORDER BY n");
            replica.assertSame("SELECT id, v, s, hidden, tags FROM made ORDER BY id");
            replica.assertSame("SELECT * FROM later ORDER BY id");
            assertThat(replica.sql("VERIFY $source").column("differing_rows"))
                    .containsExactlyInAnyOrder("0", "0", "0", "0", "0", "0", "0", null);
            assertThat(replica.refusal("SELECT * FROM old").toString()).contains("ENGINE = InnoDB");
            assertThat(List.of("words", "bag", "uniq", "made", "parts", "é `?'."))
                    .flatMap(replica::recopyReasons)
                    .isEmpty();
        }
    }

    @Test
    void transactionsArriveWholeOrNotAtAll() {
        try (MySqlReplica replica = new MySqlReplica("CREATE TABLE t (id int PRIMARY KEY, v longtext)")) {
            replica.start();
            replica.write(
                    "BEGIN; INSERT INTO t VALUES (1, 'a'); SAVEPOINT s; INSERT INTO t VALUES (2, 'b'); ROLLBACK TO s; COMMIT",
                    "XA START 'one'; INSERT INTO t VALUES (3, 'c'); XA END 'one'; XA COMMIT 'one' ONE PHASE",
                    "XA START 'undone'; INSERT INTO t VALUES (4, 'd'); XA END 'undone'; XA PREPARE 'undone'",
                    "SET binlog_transaction_compression = ON; INSERT INTO t VALUES (5, REPEAT('e', 100000)), (6, 'f')",
                    "XA START 'late'; INSERT INTO t VALUES (7, 'g'); XA END 'late'; XA PREPARE 'late'",
                    "FLUSH BINARY LOGS; INSERT INTO t VALUES (8, 'h')");
            replica.assertSame(ALL);
            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write("XA COMMIT 'late'; XA ROLLBACK 'undone'; UPDATE t SET v = 'i' WHERE id = 7");
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame(ALL);
            assertThat(replica.recopyReasons("t")).isEmpty();
        }
    }

    @Test
    void changesThatAreNotLoggedAsRowsAreNeverMissed() {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE parent (id int PRIMARY KEY, note int); INSERT INTO parent VALUES (1, 0), (2, 0), (3, 0);
                CREATE TABLE t (id int PRIMARY KEY, p int, doc json, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO t VALUES (1, 1, '["a long text"]'), (2, 2, '["a long text"]'), (3, 3, NULL);
                CREATE TABLE plain (id int) ENGINE = MyISAM""")) {
            assertThat(replica.start().rows().toString()).contains("cascade", "commit times");
            replica.write("UPDATE parent SET note = 1");
            replica.sql("SYNC $source");
            assertThat(replica.recopyReasons("t")).isEmpty();
            for (String change : List.of(
                    "DELETE FROM parent WHERE id = 1",
                    "UPDATE parent SET id = 9 WHERE id = 2",
                    "SET binlog_format = STATEMENT; UPDATE t SET id = id + 10",
                    "SET binlog_row_image = MINIMAL; UPDATE t SET p = 9 WHERE id = 13",
                    "SET binlog_row_value_options = PARTIAL_JSON; UPDATE t SET doc = JSON_SET(doc, '$[0]', 'b')",
                    "BEGIN; SAVEPOINT s; UPDATE t SET p = 3; INSERT INTO plain VALUES (1); ROLLBACK TO s; COMMIT")) {
                replica.write(change);
                replica.sql("SYNC $source");
                assertThat(replica.sql(ALL).rows()).as(change).isEqualTo(replica.inSource(ALL));
            }
            replica.sql("ALTER SOURCE $source SET (cascades = 'ignore')");
            Await.until(
                    "the writer has the option",
                    () -> replica.sql("SELECT message FROM sys.notices")
                            .rows()
                            .toString()
                            .contains("stay as they were"));
            replica.write("DELETE FROM parent");
            assertThat(replica.sql("VERIFY TABLE t").column("differing_rows")).containsExactly("2");
        }
    }

    @Test
    void columnsChangeInPlaceWhereNoValueDoes() {
        try (MySqlReplica replica = new MySqlReplica(
                "CREATE TABLE t (id int PRIMARY KEY, a int, b varchar(3), e enum('x')); INSERT INTO t VALUES (1, 2, 'abc', 'x')")) {
            replica.start();
            int id = 1;
            for (String change : List.of(
                    "ADD c varchar(9) CHARACTER SET latin1 NOT NULL DEFAULT 'é' AFTER id, ADD d text, ADD f enum('p', 'q') DEFAULT 'q', ADD g decimal(4,2) DEFAULT 1.5",
                    "RENAME COLUMN a TO b, CHANGE b a varchar(30), ADD INDEX (c)",
                    "MODIFY b bigint FIRST, MODIFY e enum('x', 'y'), ALTER c SET DEFAULT 'z'",
                    "DROP a, ADD a int DEFAULT 5")) {
                replica.write("ALTER TABLE t " + change, "INSERT INTO t (id) VALUES (" + ++id + ")");
                replica.sql("SYNC $source");
                assertThat(replica.sql(ALL).rows()).as(change).isEqualTo(replica.inSource(ALL));
            }
            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write(
                    "UPDATE t SET a = 6; ALTER TABLE t ADD x int DEFAULT 3; ALTER TABLE t RENAME COLUMN x TO y",
                    "ALTER TABLE t DROP d; INSERT INTO t (id) VALUES (10)");
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame(ALL);
            assertThat(replica.recopyReasons("t")).isEmpty();

            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write(
                    "ALTER TABLE t ADD h int DEFAULT 1; INSERT INTO t (id) VALUES (20); ALTER TABLE t ALTER h SET DEFAULT 2");
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame(ALL);
            replica.write("SET sql_mode = ''; ALTER TABLE t MODIFY b bigint NOT NULL");
            replica.assertSame(ALL);
        }
    }

    @Test
    void tablesAreSwappedRenamedAndDropped() {
        try (MySqlReplica replica = new MySqlReplica("""
                CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE _t_gho LIKE t; CREATE TABLE first LIKE t; CREATE TABLE gone LIKE t;
                INSERT INTO t VALUES (1); INSERT INTO _t_gho VALUES (2); INSERT INTO first VALUES (3)""")) {
            assertThat(replica.start().column("table_name")).doesNotContain("_t_gho");
            replica.sql("ALTER TABLE $source.first CLASSIFY id AS renamed_secret");
            replica.write(
                    "RENAME /* gh-ost */ TABLE t TO _t_del, _t_gho TO t; ALTER TABLE first RENAME second; DROP TABLE gone; INSERT INTO t VALUES (4)");
            replica.assertSame(ALL);
            replica.assertSame("SELECT * FROM second");
            assertThat(replica.sql("SELECT table_name FROM sys.tables WHERE schema_name = '$source'")
                            .column("table_name"))
                    .containsExactlyInAnyOrder("t", "second");
            assertThat(replica.sql("SELECT table_name FROM sys.classifications WHERE schema_name = '$source'")
                            .column("table_name"))
                    .containsExactly("second");
        }
    }

    @Test
    void policiesSurviveRenamesThatTheLogIsLateWithOrLacks() {
        try (MySqlReplica replica = new MySqlReplica(
                "CREATE TABLE a (id int PRIMARY KEY, email text); CREATE TABLE gone (id int PRIMARY KEY, pin int)")) {
            replica.start();
            replica.sql(
                    "ALTER TABLE a CLASSIFY email AS moved; ALTER TABLE gone CLASSIFY pin AS moved; ALTER SOURCE $source PAUSE");
            replica.write(
                    "RENAME TABLE a TO b; ALTER TABLE b RENAME COLUMN email TO mail",
                    "DROP TABLE gone; CREATE TABLE other (id int PRIMARY KEY, pin int)");
            replica.sql("ALTER SOURCE $source RESUME; SYNC $source");
            assertThat(replica.classified()).containsExactly("b.mail");

            replica.sql("ALTER TABLE b CLASSIFY mail AS moved");
            replica.write("SET sql_log_bin = 0; RENAME TABLE b TO c; SET sql_log_bin = 1");
            replica.sql("SYNC $source");
            assertThat(replica.classified()).contains("c.mail").doesNotContain("other.pin");
            assertThat(replica.system("notices", "c", "message"))
                    .singleElement()
                    .asString()
                    .contains(".b under a new name");
        }
    }
}
