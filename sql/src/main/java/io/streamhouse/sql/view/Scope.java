package io.streamhouse.sql.view;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.sql.SqlText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The columns that an expression can name. All names are folded. */
record Scope(List<Entry> entries) {
    /**
     * One column.
     *
     * @param merged whether USING has made it one with a column to its left, so that only its full name finds it
     */
    record Entry(String schema, String table, String column, int place, boolean merged) {
        boolean isNamed(List<String> parts) {
            List<String> full = List.of(schema, table, column);
            return parts.size() <= full.size()
                    && !(merged && parts.size() == 1)
                    && full.subList(full.size() - parts.size(), full.size()).equals(parts);
        }
    }

    static Scope of(String schema, String table, List<String> columns, int firstPlace) {
        return new Scope(IntStream.range(0, columns.size())
                .mapToObj(at -> new Entry(
                        SqlText.fold(schema),
                        SqlText.fold(table),
                        SqlText.fold(columns.get(at)),
                        firstPlace + at,
                        false))
                .toList());
    }

    Scope joined(Scope right, List<String> using) {
        return new Scope(Stream.concat(
                        entries.stream(),
                        right.entries.stream()
                                .map(each -> new Entry(
                                        each.schema,
                                        each.table,
                                        each.column,
                                        each.place,
                                        each.merged || using.contains(each.column))))
                .toList());
    }

    Optional<JsonNode> find(List<String> parts) {
        List<Entry> found = entries.stream().filter(each -> each.isNamed(parts)).toList();
        NotIncremental.unless(found.size() < 2, "several columns are named " + String.join(".", parts));
        return found.stream().findAny().map(entry -> Trees.column(entry.place));
    }

    JsonNode require(List<String> parts) {
        return find(parts).orElseThrow(() -> new NotIncremental(String.join(".", parts) + " is not a plain column"));
    }

    /** Puts places for names. A name that is no column may be one of the aliases, which stand for expressions with places. */
    JsonNode resolve(JsonNode expression, Map<String, JsonNode> aliases) {
        return Trees.named(
                Trees.rewrite(expression, node -> {
                    if (!Trees.is(node, "COLUMN_REF") || Trees.place(node) >= 0) {
                        return null;
                    }
                    List<String> parts = Trees.names(node.path("column_names"));
                    JsonNode aliased = parts.size() == 1 ? aliases.get(parts.get(0)) : null;
                    return aliased == null ? require(parts) : find(parts).orElse(aliased);
                }),
                "");
    }
}
