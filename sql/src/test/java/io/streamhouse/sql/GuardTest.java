package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.lake.LakeScan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a query may not do, and what a wrong one is told. */
class GuardTest extends WithShop {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            SELECT nope FROM orders => COLUMN_NOT_FOUND => "nope"
            SELECT o.nope FROM orders o => COLUMN_NOT_FOUND => "nope"
            SELECT file_row_number FROM orders => COLUMN_NOT_FOUND => file_row_number
            SELECT id FROM orders, customers => AMBIGUOUS_NAME => "id"
            SELECT 'é😀' FRM x y => SYNTAX_ERROR => line 1, column 17: did not expect "x"
            SELECT 1; SELECT 1 + => SYNTAX_ERROR => column 21: did not expect the end of the statement
            SELECT 'a'::INTEGER => QUERY_FAILED => Could not convert
            SELECT '😀😀'::INTEGER => QUERY_FAILED => Could not convert
            SELECT sum(note) FROM orders => QUERY_FAILED => sum(VARCHAR)
            SELECT 1::nothing => QUERY_FAILED => nothing
            SELECT [TIME '24:00:00'] => NOT_SUPPORTED => 24:00:00
            FROM nope => TABLE_NOT_FOUND => shop.nope
            SHOW TABLES FROM nope => SCHEMA_NOT_FOUND => nope
            SET tier = 'tepid' => INVALID_OPTION => tepid
            SET threads = 1 => INVALID_OPTION => threads
            -- nothing => SYNTAX_ERROR => no statement
            SELECT $1 => NOT_SUPPORTED => parameter
            PIVOT orders ON customer => NOT_SUPPORTED => Only a query
            WITH a AS (SELECT 1) INSERT INTO orders FROM a => NOT_SUPPORTED => Only a query
            SELECT current_setting('temp_directory') => NOT_SUPPORTED => current_setting
            SELECT ('bits0').GetVariable() => NOT_SUPPORTED => getvariable
            SELECT 1 FROM orders ORDER BY json_serialize_plan('SELECT 1') => NOT_SUPPORTED => json_serialize_plan
            SELECT sum(1) FILTER (pg_get_viewdef(1) = '') OVER () => NOT_SUPPORTED => pg_get_viewdef
            SELECT * REPLACE ((FROM duckdb_settings()) AS id) FROM orders => NOT_SUPPORTED => duckdb_settings
            FROM range((SELECT count(*) FROM query('SELECT 1'))) => NOT_SUPPORTED => query
            FROM (SHOW TABLES) => NOT_SUPPORTED => inside a query
            FROM duckdb_tables => TABLE_NOT_FOUND => duckdb_tables
            FROM information_schema.tables => TABLE_NOT_FOUND => information_schema
            FROM memory.main.tail0 => TABLE_NOT_FOUND => schema.table
            FROM memory.tail0 => TABLE_NOT_FOUND => memory.tail0
            WITH duckdb_views AS (FROM duckdb_views) FROM duckdb_views => TABLE_NOT_FOUND => duckdb_views
            WITH a AS (FROM duckdb_views), duckdb_views AS (SELECT 1) FROM a => TABLE_NOT_FOUND => duckdb_views
            (WITH duckdb_views AS (SELECT 1) SELECT 1) UNION SELECT 1 FROM duckdb_views => TABLE_NOT_FOUND => duckdb_views
            PIVOT orders ON customer IN (SELECT 1 FROM duckdb_views) => NOT_SUPPORTED => Only a query
            """)
    void refusesInOneLine(String script, ErrorCode code, String words) {
        StreamhouseException failure = shop.failure(script);
        assertThat(failure).hasMessageContaining(words);
        assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
        assertThat(failure.getMessage() + failure.hint()).doesNotContain("\n", "streamhouse$", "parquet", "log_offset");
        assertThat(failure.hint()).isNotBlank();
    }

    @ParameterizedTest
    @ValueSource(strings = {"FROM read_parquet(%s)", "FROM %s", "FROM read_blob(%s)", "COPY orders TO %s", "ATTACH %s"})
    void readsNoLakeFileExceptThroughAPlan(String form) {
        assertThat(shop.failure(form.formatted(SqlText.string(ordersFile.location())))
                        .code())
                .isIn(ErrorCode.NOT_SUPPORTED, ErrorCode.TABLE_NOT_FOUND);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1 CREATE SOURCE s FROM POSTGRES 'postgresql://u:hunter2@h/d'",
                "FROM POSTGRES 'postgresql://u:hunter2@h/d' FOR TABLES (a)",
                "FROM 'postgresql://u:hunter2@h/d'",
                "SELECT \"postgresql://u:hunter2@h/d\" FROM orders",
                "SELECT 'postgresql://u:hunter2@h/d'::INTEGER",
                "SET tier = 'postgresql://u:hunter2@h/d'"
            })
    void showsNoPassword(String script) {
        StreamhouseException failure = shop.failure(script);
        assertThat(failure.getMessage() + failure.hint()).doesNotContain("hunter2");
    }

    @Test
    void suggestsACastForANumberThatIsText() {
        assertThat(shop.failure("SELECT sum(customer::VARCHAR) FROM orders").hint())
                .contains("cast it");
    }

    @Test
    void suggestsAColumn() {
        assertThat(shop.failure("SELECT custmer FROM orders").hint()).contains("Did you mean \"customer\"");
    }

    @Test
    void refusesTablesWhoseNamesDuckDbCannotTellApart() {
        shop.pin("cased.a", shop.generation(1, "id INTEGER"), null, 1);
        shop.pin("cased.A", shop.generation(1, "other INTEGER"), null, 1);
        assertThat(shop.rows("SELECT count(other) FROM cased.\"A\"")).containsExactly("[0]");
        assertThat(shop.failure("FROM cased.a x, cased.\"A\" y").code()).isEqualTo(ErrorCode.AMBIGUOUS_NAME);
    }

    @Test
    void hidesThePathOfAFileThatCannotBeRead() throws Exception {
        Generation generation = shop.generation(1, "id INTEGER");
        LakeScan.DataFile file = shop.file(generation, "SELECT 1");
        Files.writeString(Path.of(file.location()), "these bytes are not Parquet at all");
        shop.pin("broken.t", generation, shop.snapshot(generation, 0, List.of(file)), 1);
        StreamhouseException failure = shop.failure("FROM broken.t");
        assertThat(failure.code()).isEqualTo(ErrorCode.UNAVAILABLE);
        assertThat(failure.getMessage()).doesNotContain("/");
    }

    @Test
    void duckDbItselfIsLockedToo(@TempDir Path directory) throws Exception {
        Path outside = Files.writeString(directory.resolve("outside.txt"), "text");
        try (Database database =
                new Database(SqlLimits.DEFAULT, directory.resolve("spill"), List.of(shop.lakeDirectory), 1)) {
            Connection connection = database.queryConnection(0);
            assertThatThrownBy(() ->
                            Database.execute(connection, "FROM read_text(" + SqlText.string(outside.toString()) + ")"))
                    .hasMessageContaining("Permission");
            assertThatThrownBy(() -> Database.execute(connection, "SET memory_limit = '1TB'"))
                    .hasMessageContaining("locked");
        }
    }
}
