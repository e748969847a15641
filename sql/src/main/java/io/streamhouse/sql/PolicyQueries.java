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
 */
record PolicyQueries(Policy policy, TableSchema schema, Function<Column, DataType> types) {
    static List<String> explain(String heading, Policy policy) {
        return List.of(
                heading,
                "  policy: " + Relation.count(policy.filters().size(), "row filter") + ", "
                        + Relation.count(policy.masks().size(), "masked column"));
    }

    /**
     * The rows that pass the filters. The user's own conditions never meet the others.
     *
     * @param careful leaves out a row on which a filter fails, where the error might quote it; but then no scan can apply the filter
     */
    String filtered(String rows, boolean careful) {
        String kept = rows;
        for (Policy.Filter filter : policy.filters()) {
            StringJoiner aliases = new StringJoiner("");
            StringJoiner names = new StringJoiner(", ", " EXCLUDE (", ")").setEmptyValue("");
            filter.columns().forEach((written, id) -> {
                aliases.add(", " + column(id) + " AS " + SqlText.name(written));
                names.add(SqlText.name(written));
            });
            String condition = "CAST((" + PolicyText.forUser(filter.condition(), policy, null) + "\n) AS BOOLEAN)";
            kept = "SELECT *" + names + " FROM (SELECT *" + aliases + " FROM (" + kept + ")) WHERE "
                    + (careful ? "TRY(" + condition + ")" : condition);
        }
        // DuckDB moves no condition below a sample. Unlike a limit, this one costs nothing and keeps the scan parallel.
        return policy.filters().isEmpty() ? kept : "SELECT * FROM (" + kept + ") USING SAMPLE 100 PERCENT (system)";
    }

    /** A mask that fails, or whose result is not of the column's type, gives NULL. */
    String masked(String rows) {
        if (policy.masks().isEmpty()) {
            return rows;
        }
        StringJoiner replaced = new StringJoiner(", ", "SELECT * REPLACE (", ") FROM (" + rows + ")");
        policy.masks()
                .forEach((id, mask) -> replaced.add("TRY(CAST(CAST(("
                        + PolicyText.forUser(mask, policy, "CAST(" + column(id) + " AS VARCHAR)")
                        + "\n) AS VARCHAR) AS "
                        + types.apply(schema.columns().get(schema.indexOf(id))).sql() + ")) AS " + column(id)));
        return replaced.toString();
    }

    private String column(int id) {
        return VersionQueries.column(schema.indexOf(id));
    }
}
