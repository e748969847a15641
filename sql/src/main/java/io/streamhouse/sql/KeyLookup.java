package io.streamhouse.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers a query for one primary key from the hot tier, when the version at the pinned cut can be told for sure. */
final class KeyLookup {
    /** Reading more of the log than this costs more than the scan that it would save. */
    private static final long MAX_OFFSETS_PAST_CUT = 2_000;

    static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private KeyLookup() {}

    /** A row with the key that the query's WHERE fixes, if the query reads only that table and only once. */
    static @Nullable Object @Nullable [] wantedKey(QueryTree tree, TableSchema schema) {
        JsonNode from = tree.root().path("from_table");
        if (schema.keyless()
                || tree.tables().size() != 1
                || !tree.commonTables().isEmpty()
                || !from.path("type").asText().equals("BASE_TABLE")
                || from.has("column_name_alias")
                || from.has("sample")
                || tree.root().has("sample")) {
            return null;
        }
        JsonNode where = tree.root().path("where_clause");
        Iterable<JsonNode> conditions =
                where.path("type").asText().equals("CONJUNCTION_AND") ? where.path("children") : List.of(where);
        @Nullable Object[] row = new Object[schema.columns().size()];
        for (int index : schema.key()) {
            Column column = schema.columns().get(index);
            for (JsonNode condition : conditions) {
                if (row[index] == null && condition.path("type").asText().equals("COMPARE_EQUAL")) {
                    boolean columnFirst = names(condition.path("left"), from, column);
                    if (columnFirst || names(condition.path("right"), from, column)) {
                        row[index] = constant(condition.path(columnFirst ? "right" : "left"), column.type());
                    }
                }
            }
            if (row[index] == null) {
                return null;
            }
        }
        return row;
    }

    /** The key's row at the cut, or no row; empty if only a scan can tell. */
    static Optional<List<@Nullable Object[]>> atCut(HotTable table, ReadPlan.Tail tail, @Nullable Object[] wanted) {
        Version newest = table.lookup(wanted);
        List<LogRecord> later = new ArrayList<>();
        Key key = Key.of(table.schema(), wanted);
        boolean whole = table.readToEnd(tail.to().offset(), MAX_OFFSETS_PAST_CUT, record -> {
            if (later.isEmpty()
                    && Key.of(table.schema(), record.version().values()).equals(key)) {
                later.add(record);
            }
        });
        if (!whole) {
            return Optional.empty();
        }
        if (!later.isEmpty()) {
            // The first record after the cut shows what was there, whoever wrote it and even if it is undone later.
            LogRecord first = later.get(0);
            boolean absent =
                    first.kind() == LogRecord.Kind.INSERT || first.version().tombstone();
            return Optional.of(
                    absent
                            ? List.of()
                            : Collections.singletonList(first.version().values()));
        }
        // A lookup shows a write slightly before the log does, so a missing or newer version proves nothing.
        return newest == null || newest.tombstone() || newest.position() > tail.position()
                ? Optional.empty()
                : Optional.of(Collections.singletonList(newest.values()));
    }

    static boolean names(JsonNode expression, JsonNode table, Column column) {
        List<String> parts = new ArrayList<>();
        expression.path("column_names").forEach(part -> parts.add(SqlText.fold(part.asText())));
        String name = SqlText.fold(column.name());
        String qualifier = SqlText.fold(
                table.path(table.has("alias") ? "alias" : "table_name").asText());
        return parts.equals(List.of(name)) || parts.equals(List.of(qualifier, name));
    }

    /** Only constants that equal exactly one value of the type, with no cast that could make others equal too. */
    private static @Nullable Object constant(JsonNode expression, DataType type) {
        if (!expression.path("class").asText().equals("CONSTANT")) {
            return null;
        }
        String written = expression.path("value").path("type").path("id").asText();
        JsonNode value = expression.path("value").path("value");
        if (written.equals("VARCHAR") && value.isTextual()) {
            if (type == Primitive.UUID && UUID_TEXT.matcher(value.asText()).matches()) {
                return UUID.fromString(value.asText());
            }
            return type == Primitive.VARCHAR ? value.asText() : null;
        }
        if ((!written.equals("INTEGER") && !written.equals("BIGINT")) || !value.isIntegralNumber()) {
            return null;
        }
        long number = value.asLong();
        if (type == Primitive.BIGINT) {
            return number;
        }
        boolean fits = type == Primitive.INTEGER
                ? number == (int) number
                : type == Primitive.SMALLINT && number == (short) number;
        return fits ? Integer.valueOf((int) number) : null;
    }
}
