package io.streamhouse.sql.write;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Script;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A native table's definition.
 *
 * @param rules one for each visible column, in their order
 * @param stream null unless it is one
 */
public record NativeTable(
        TableName name,
        TableSchema schema,
        List<ColumnRule> rules,
        @Nullable StreamRules stream) {
    private static final int FORMAT = 2;
    private static final int LONGEST_VALUE_SHOWN = 60;

    /** What the catalog keeps beside the schema, and changes together with it. */
    record Memo(
            int format,
            List<ColumnRule> columns,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            StreamRules stream) {}

    public NativeTable {
        rules = List.copyOf(rules);
        if (rules.size() != schema.visibleColumns().size()) {
            throw new IllegalArgumentException("the rules of " + name + " do not match its columns");
        }
    }

    public NativeTable(TableName name, TableSchema schema, List<ColumnRule> rules) {
        this(name, schema, rules, null);
    }

    public static NativeTable of(Table table, String memo) {
        Memo stored = Json.read(memo, Memo.class);
        if (stored.format() > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    table.name() + " is defined in format " + stored.format() + ", and this build reads up to "
                            + FORMAT,
                    "Run the newer Streamhouse that wrote it.");
        }
        return new NativeTable(
                table.name(), requireNonNull(table.generation()).schema(), stored.columns(), stored.stream());
    }

    public String memo() {
        return Json.write(new Memo(stream == null ? 1 : FORMAT, rules, stream));
    }

    /** Those that users see. */
    public List<Column> columns() {
        return schema.visibleColumns();
    }

    /** The index of the version column, or -1. */
    public int version() {
        return IntStream.range(0, rules.size())
                .filter(index -> rules.get(index).version())
                .findAny()
                .orElse(-1);
    }

    /** The index of the event time column, or -1. */
    public int eventTime() {
        return IntStream.range(0, rules.size())
                .filter(index -> rules.get(index).eventTime())
                .findAny()
                .orElse(-1);
    }

    /** The indexes of the named columns, or of all if none is named. */
    public List<Integer> indexes(List<String> names) {
        List<Integer> indexes = names.isEmpty()
                ? IntStream.range(0, rules.size()).boxed().toList()
                : names.stream().map(this::index).toList();
        Set<Integer> seen = new HashSet<>();
        for (int index : indexes) {
            if (!seen.add(index)) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "The column " + columns().get(index).name() + " is named twice",
                        "Name it once.");
            }
        }
        return indexes;
    }

    int index(String column) {
        return find(column)
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        name + " has no column " + shown(column),
                        Spelling.suggest(
                                column,
                                columns().stream().map(Column::name).toList(),
                                "DESCRIBE lists a table's columns.")));
    }

    OptionalInt find(String column) {
        List<Column> columns = columns();
        return IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).name().equalsIgnoreCase(column))
                .findAny();
    }

    /**
     * A value of a literal or a query, in the column's type.
     *
     * @param row counts from 1; 0 is the column's default
     */
    @Nullable
    Object cast(int index, @Nullable Object value, long row) {
        Column column = schema.columns().get(index);
        return value == null
                ? null
                : Casts.exactly(value, column.type())
                        .orElseThrow(() -> new StreamhouseException(
                                ErrorCode.INVALID_VALUE,
                                (row == 0 ? "The default " : "In row " + row + ", ") + literal(value)
                                        + " is not a value of column " + column.name() + ", which is "
                                        + column.type().sql(),
                                "A write never rounds or cuts a value. If that is what you want, use round() or CAST(... AS "
                                        + column.type().sql() + ")."));
    }

    /** A row's key, for a message. */
    String keyOf(@Nullable Object[] row) {
        @Nullable Object[] key = schema.key().stream().map(index -> row[index]).toArray();
        try (Result spelt = Result.of(schema.keyColumns(), Collections.singletonList(key))) {
            @Nullable Object[] values = requireNonNull(spelt.next());
            return IntStream.range(0, values.length)
                    .mapToObj(index ->
                            schema.keyColumns().get(index).name() + " = " + literal(requireNonNull(values[index])))
                    .collect(Collectors.joining(", "));
        }
    }

    private static String literal(Object value) {
        if (value instanceof byte[] bytes) {
            return "a BLOB of " + bytes.length + " bytes";
        }
        return value instanceof String text ? "'" + shown(text) + "'" : shown(value.toString());
    }

    private static String shown(String text) {
        String start =
                text.substring(0, Math.min(text.length(), LONGEST_VALUE_SHOWN)).replaceAll("[\\p{Cc}\\p{Cs}]", " ");
        return Script.mayHoldSecret(text) ? "..." : start + (text.length() > LONGEST_VALUE_SHOWN ? "..." : "");
    }
}
