package io.streamhouse.sql;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.temporal.VersionQueries;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * Puts a policy around a query whose columns are {@linkplain VersionQueries#column named by their places}.
 *
 * @param types the type that the query gives each column
 * @param careful whether a filter that fails hides its row, and a mask that fails gives NULL. That is slower, so it is left for a
 *     second attempt; the first one's error might quote a hidden value
 */
record PolicyQueries(Policy policy, TableSchema schema, Function<Column, DataType> types, boolean careful) {
    static List<String> explain(String heading, Policy policy) {
        return List.of(
                heading,
                "  policy: " + Relation.count(policy.filters().size(), "row filter") + ", "
                        + Relation.count(policy.masks().size(), "masked column"));
    }

    String filtered(String rows) {
        String kept = rows;
        for (Policy.Filter filter : policy.filters()) {
            StringJoiner aliases = new StringJoiner("");
            StringJoiner names = new StringJoiner(", ", " EXCLUDE (", ")").setEmptyValue("");
            filter.columns().forEach((written, id) -> {
                aliases.add(", " + column(id) + " AS " + SqlText.name(written));
                names.add(SqlText.name(written));
            });
            String condition = "CAST((" + PolicyText.forUser(filter.condition(), policy, null) + "\n) AS BOOLEAN)";
            kept = "SELECT *" + names + " FROM (SELECT *" + aliases + " FROM (" + kept + ")) WHERE " + tried(condition);
        }
        return kept;
    }

    /** Keeps the user's conditions from the hidden rows. DuckDB moves none below a sample, which unlike a limit leaves the scan parallel. */
    String sealed(String kept) {
        return policy.filters().isEmpty() ? kept : "SELECT * FROM (" + kept + ") USING SAMPLE 100 PERCENT (system)";
    }

    /** A result that is not of the column's type gives NULL. */
    String masked(String rows) {
        if (policy.masks().isEmpty()) {
            return rows;
        }
        StringJoiner replaced = new StringJoiner(", ", "SELECT * REPLACE (", ") FROM (" + rows + ")");
        policy.masks()
                .forEach((id, mask) -> replaced.add("TRY_CAST("
                        + tried("CAST((" + PolicyText.forUser(mask, policy, "CAST(" + column(id) + " AS VARCHAR)")
                                + "\n) AS VARCHAR)")
                        + " AS "
                        + types.apply(schema.columns().get(schema.indexOf(id))).sql() + ") AS " + column(id)));
        return replaced.toString();
    }

    private String tried(String expression) {
        return careful ? "TRY(" + expression + ")" : expression;
    }

    private String column(int id) {
        return VersionQueries.column(schema.indexOf(id));
    }
}
