package io.streamhouse.storage.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads a {@link LakeScan} as the server does, with DuckDB, and spells rows so that equal values compare equal. */
public final class ScannedRows {
    private static Connection duckdb;

    private ScannedRows() {}

    /** The live rows, spelled, in no order. */
    public static synchronized List<String> read(LakeScan scan, TableSchema schema) {
        String columns = IntStream.range(0, schema.columns().size())
                .mapToObj(index -> {
                    DataType type = schema.columns().get(index).type();
                    String name = scan.fieldIds() != null
                            ? "f" + index
                            : '"' + scan.fileColumns().get(index).replace("\"", "\"\"") + '"';
                    return plain("CAST(" + name + " AS " + type.sql() + ")", type);
                })
                .collect(Collectors.joining(", "));
        List<String> rows = new ArrayList<>();
        try (Statement statement = connection().createStatement()) {
            for (LakeScan.DataFile file : scan.files()) {
                String path = FaultyFileStore.path(file.location()).replace("'", "''");
                try (ResultSet result = statement.executeQuery("SELECT file_row_number, " + columns
                        + " FROM read_parquet('" + path + "', hive_partitioning = false" + byId(scan, schema) + ")")) {
                    long count = 0;
                    for (; result.next(); count++) {
                        if (!file.deleted().contains(result.getInt(1))) {
                            rows.add(row(result, schema.columns().size()));
                        }
                    }
                    assertThat(count).isEqualTo(file.rows());
                }
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return rows;
    }

    private static String byId(LakeScan scan, TableSchema schema) {
        return scan.fieldIds() == null
                ? ""
                : IntStream.range(0, schema.columns().size())
                        .mapToObj(index -> scan.fieldIds().get(index) + ": {name: 'f" + index + "', type: '"
                                + schema.columns().get(index).type().sql() + "', default_value: NULL}")
                        .collect(Collectors.joining(", ", ", schema = MAP {", "}"));
    }

    /** The first column of a query's result. */
    public static synchronized List<String> query(String sql) throws SQLException {
        try (Statement statement = connection().createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (result.next()) {
                values.add(result.getString(1));
            }
            return values;
        }
    }

    /** A row, or one of its values. */
    public static String spell(Object value) {
        if (value instanceof Object[] row) {
            return spell(Arrays.asList(row));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(ScannedRows::spell).collect(Collectors.joining(", ", "[", "]"));
        }
        if (value instanceof byte[] bytes) {
            return spell(HexFormat.of().withUpperCase().formatHex(bytes));
        }
        return value instanceof String text ? '"' + text + '"' : String.valueOf(value);
    }

    private static String row(ResultSet result, int columns) throws SQLException {
        Object[] row = new Object[columns];
        for (int column = 0; column < columns; column++) {
            Object value = result.getObject(column + 2);
            row[column] = value instanceof Array list ? list.getArray() : value;
        }
        return spell(row);
    }

    /** The value in a type that JDBC hands over unchanged. */
    private static String plain(String value, DataType type) {
        if (type instanceof DataType.ListOf list) {
            return "list_transform(" + value + ", lambda element: " + plain("element", list.element()) + ")";
        }
        if (!(type instanceof DataType.Primitive primitive)) {
            return value;
        }
        return switch (primitive) {
            case BLOB -> "hex(" + value + ")";
            case DATE -> orInfinite(value, value + " - DATE '1970-01-01'", Integer.MAX_VALUE);
            case TIME -> "epoch_us(" + value + ")";
            case TIMESTAMP, TIMESTAMPTZ -> orInfinite(value, "epoch_us(" + value + ")", Long.MAX_VALUE);
            default -> value;
        };
    }

    private static String orInfinite(String value, String finite, long infinity) {
        return "CASE " + value + " WHEN 'infinity' THEN " + infinity + " WHEN '-infinity' THEN " + -infinity + " ELSE "
                + finite + " END";
    }

    private static Connection connection() throws SQLException {
        if (duckdb == null) {
            Properties settings = new Properties();
            settings.putAll(Map.of(
                    "threads", "1", "autoinstall_known_extensions", "false", "autoload_known_extensions", "false"));
            duckdb = DriverManager.getConnection("jdbc:duckdb:", settings);
        }
        return duckdb;
    }
}
