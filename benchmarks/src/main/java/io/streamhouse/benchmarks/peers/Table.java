package io.streamhouse.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table of a workload. Its names need no quotes in any of the systems, and its types are spelt as Postgres does. */
record Table(String name, List<Column> columns, List<String> key) {
    record Column(String name, String type) {}

    static List<Table> allOf(Session postgres) {
        Map<String, Table> tables = new LinkedHashMap<>();
        for (List<@Nullable String> row : postgres.rows("""
                SELECT relname, attname, format_type(atttypid, atttypmod), attnum = ANY (indkey)
                FROM pg_class c JOIN pg_index ON indrelid = c.oid AND indisprimary JOIN pg_attribute ON attrelid = c.oid
                WHERE relnamespace = 'public'::regnamespace AND attnum > 0 ORDER BY c.oid, attnum""")) {
            Table table = tables.computeIfAbsent(
                    requireNonNull(row.get(0)), name -> new Table(name, new ArrayList<>(), new ArrayList<>()));
            table.columns.add(new Column(requireNonNull(row.get(1)), requireNonNull(row.get(2))));
            if ("t".equals(row.get(3))) {
                table.key.add(requireNonNull(row.get(1)));
            }
        }
        return List.copyOf(tables.values());
    }

    String columnList(Function<String, String> type) {
        return columns.stream()
                .map(column -> column.name + " " + type.apply(column.type))
                .collect(Collectors.joining(", "));
    }

    String keyList() {
        return String.join(", ", key);
    }

    /** A query that every system takes. It sums each column weighted by the key, so a value in the wrong row changes it. */
    String fingerprint() {
        return columns.stream()
                .map(column -> ", sum(CAST(" + asNumber(column) + " AS BIGINT) * (1 + " + key.get(0) + " % 997))")
                .collect(Collectors.joining("", "SELECT count(*)", " FROM " + name));
    }

    private static String asNumber(Column column) {
        if (column.type.startsWith("character")) {
            return "char_length(trim(" + column.name + "))";
        }
        if (column.type.startsWith("date") || column.type.startsWith("timestamp")) {
            return "extract(DOY FROM " + column.name + ")";
        }
        return column.type.startsWith("numeric") ? column.name + " * 100" : column.name;
    }
}
