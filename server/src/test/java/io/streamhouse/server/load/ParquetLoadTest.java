package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that DuckDB wrote. */
class ParquetLoadTest {
    @TempDir
    Path directory;

    @Test
    void keepsTypesAndValues() throws Exception {
        List<List<String>> cases = List.of(
                List.of("true", "BOOLEAN", "true"),
                List.of("255::UTINYINT", "SMALLINT", "255"),
                List.of("4294967295::UINTEGER", "BIGINT", "4294967295"),
                List.of("18446744073709551615::UBIGINT", "DECIMAL(20,0)", "18446744073709551615"),
                List.of("0.1::REAL", "REAL", "0.1"),
                List.of("'-0.0'::DOUBLE", "DOUBLE", "-0.0"),
                List.of("'nan'::DOUBLE", "DOUBLE", "NaN"),
                List.of("-1.234::DECIMAL(5,3)", "DECIMAL(5,3)", "-1.234"),
                List.of("-1::DECIMAL(38,2)", "DECIMAL(38,2)", "-1.00"),
                List.of("' 007 '", "VARCHAR", " 007 "),
                List.of("''", "VARCHAR", ""),
                List.of("NULL::INTEGER", "INTEGER", "null"),
                List.of("DATE '0001-12-31 (BC)'", "DATE", "-719163"),
                List.of("DATE '-infinity'", "DATE", "-2147483647"),
                List.of("TIME '24:00:00'", "TIME", "86400000000"),
                List.of("TIMESTAMP '1969-12-31 23:59:59.999999'", "TIMESTAMP", "-1"),
                List.of("TIMESTAMP '10000-01-01'", "TIMESTAMP", "253402300800000000"),
                List.of("TIMESTAMP_NS '1970-01-01 00:00:01'", "TIMESTAMP", "1000000"),
                List.of("TIMESTAMPTZ '1970-01-01 01:00:00+01'", "TIMESTAMPTZ", "0"),
                List.of("'00000000-0000-0001-8000-000000000002'::UUID", "UUID", "00000000-0000-0001-8000-000000000002"),
                List.of("[1, NULL]", "INTEGER[]", "[1, null]"),
                List.of("[]::VARCHAR[]", "VARCHAR[]", "[]"),
                List.of("[[1], []]", "VARCHAR", "[[1],[]]"),
                List.of("{'a': 'x\"', 'b': [1.5]}", "VARCHAR", "{\"a\":\"x\\\"\",\"b\":[1.5]}"),
                List.of("MAP {1: 'one'}", "VARCHAR", "{\"1\":\"one\"}"));
        String query =
                cases.stream().map(each -> each.get(0) + " AS c").collect(Collectors.joining(", ", "SELECT ", ""));
        MemoryTable table = new MemoryTable().load(write(query, "snappy"));
        assertThat(table.columns.stream().map(column -> column.split(" ")[1]))
                .isEqualTo(cases.stream().map(each -> each.get(1)).toList());
        assertThat(table.rows.get(0).stream().map(String::valueOf))
                .isEqualTo(cases.stream().map(each -> each.get(2)).toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"uncompressed", "gzip", "zstd", "lz4_raw"})
    void readsEveryRowGroup(String codec) throws Exception {
        MemoryTable table = new MemoryTable().load(write("SELECT range, range::VARCHAR::BLOB FROM range(5000)", codec));
        assertThat(table.rows).hasSize(5_000);
        assertThat(table.rows.get(4_999)).containsExactly(4_999L, "4999".getBytes(UTF_8));
    }

    @Test
    void refusesWhatItCannotKeep() throws Exception {
        byte[] file = write("SELECT TIMESTAMP_NS '1970-01-01 00:00:00.000000001' AS t", "snappy");
        assertThatThrownBy(() -> new MemoryTable().load(file))
                .hasMessageStartingWith("Row 1, column t:")
                .hasMessageEndingWith("finer than a microsecond");
        assertThat(new MemoryTable().load(file, "type=t=text").rows).hasToString("[[1970-01-01T00:00:00.000000001]]");
        assertThatThrownBy(() -> new MemoryTable().load(Arrays.copyOf(file, file.length - 9)))
                .hasMessageContaining("cut short");
        byte[] brotli = write("SELECT 1", "brotli");
        assertThatThrownBy(() -> new MemoryTable().load(brotli))
                .hasMessageStartingWith("Row 1 of the Parquet file cannot be read");
    }

    @Test
    void damageAnywhereIsRefusedOrRead() throws Exception {
        byte[] file = write("SELECT range AS id, 'n' || range % 3 AS name, [range] AS list FROM range(20)", "snappy");
        int refused = 0;
        for (int at = 0; at < file.length; at++) {
            byte[] damaged = file.clone();
            damaged[at] ^= 0x55;
            try {
                new MemoryTable().load(damaged, "format=parquet");
            } catch (StreamhouseException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(100);
    }

    private byte[] write(String query, String codec) throws Exception {
        Path file = directory.resolve("file.parquet");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            statement.execute(
                    "COPY (" + query + ") TO '" + file + "' (COMPRESSION " + codec + ", ROW_GROUP_SIZE 2048)");
        }
        return Files.readAllBytes(file);
    }
}
