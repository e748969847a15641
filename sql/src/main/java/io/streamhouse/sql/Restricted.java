package io.streamhouse.sql;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.temporal.VersionQueries;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A relation as a principal with a policy sees it.
 *
 * @param harmless whether the query's own conditions may meet hidden rows
 */
record Restricted(Relation stored, TableSchema schema, Policy policy, String heading, boolean harmless)
        implements Relation {
    /** Gives the relation itself if the policy hides nothing. */
    static Relation of(Relation stored, ReadPlan plan, Policy policy, QueryTree tree) {
        return policy.restricts()
                ? new Restricted(
                        stored,
                        plan.schema(),
                        policy,
                        Relation.heading(plan),
                        HarmlessConditions.in(tree, plan.schema()))
                : stored;
    }

    @Override
    public String query(Worker worker) throws SQLException {
        return query(worker, true);
    }

    @Override
    public String query(Worker worker, boolean fenced) throws SQLException {
        List<Column> columns = schema.visibleColumns();
        String numbered = "SELECT * FROM (" + stored.query(worker) + ") AS stored("
                + IntStream.range(0, columns.size())
                        .mapToObj(VersionQueries::column)
                        .collect(Collectors.joining(", ")) + ")";
        PolicyQueries queries =
                new PolicyQueries(policy, schema, Column::type, fenced || stored instanceof Relation.Rows);
        String kept = queries.filtered(numbered);
        return "SELECT " + VersionQueries.selection(schema, false) + " FROM ("
                + queries.masked(harmless ? kept : queries.sealed(kept)) + ")";
    }

    /** How many rows there are, and whether a lookup found one, is hidden too. */
    @Override
    public List<String> explain() {
        return PolicyQueries.explain(heading, policy);
    }

    @Override
    public boolean skipsVersions() {
        return true;
    }

    @Override
    public boolean hides() {
        return true;
    }
}
