package io.streamhouse.server.tables;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Temporal queries over the real catalog's history plans, as tables are written and altered. */
class NativeHistoryTest {
    @TempDir
    Path directory;

    @Test
    void aPastStateIsShownInThePresentColumnsAndCanBeRestored() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, gone TEXT); INSERT INTO t VALUES (1, 10, 'a'), (2, 20, 'b')");
            String before = " AS OF '" + bench.run("SELECT now()") + "'";
            bench.run("UPDATE t SET v = 11 WHERE id = 1; DELETE FROM t WHERE id = 2; ALTER TABLE t DROP COLUMN gone;"
                    + " ALTER TABLE t RENAME COLUMN v TO w; ALTER TABLE t ADD COLUMN note TEXT DEFAULT 'old'");
            assertThat(bench.run("FROM t ORDER BY id" + before)).isEqualTo("1, 10, old; 2, 20, old");
            assertThat(bench.failure("DELETE FROM t WHERE w = 10" + before)).startsWith("SYNTAX_ERROR");

            bench.run("UPSERT INTO t SELECT * FROM t" + before);
            assertThat(
                            bench.run(
                                    "SELECT id, string_agg(w, '' ORDER BY _valid_from) FROM \"t$history\" GROUP BY 1 ORDER BY 1"))
                    .isEqualTo("1, 101110; 2, 2020");
        }
    }

    @Test
    void aTableWithoutAKeyHasAHistoryOfItsOwnColumns() throws SQLException {
        try (Workbench bench = new Workbench(directory)) {
            bench.run("CREATE TABLE tag (id INT, name TEXT); INSERT INTO tag VALUES (1, 'x'), (1, 'x'), (1, 'y');"
                    + " CREATE TABLE look AS SELECT 1 AS id, now() AS seen; DELETE FROM tag WHERE name = 'x'");
            assertThat(
                            bench.run(
                                    "SELECT t.* FROM look JOIN tag FOR SYSTEM_TIME AS OF seen t ON t.id = look.id ORDER BY ALL"))
                    .isEqualTo("1, x; 1, x; 1, y");
            assertThat(bench.run("SELECT * EXCLUDE (_changed_at) FROM \"tag$changes\" WHERE _change_type <> 'insert'"))
                    .isEqualTo("1, x, delete; 1, x, delete");
            assertThat(bench.failure("FROM \"tag$warm\" AS OF now()")).startsWith("NOT_SUPPORTED");
        }
    }
}
