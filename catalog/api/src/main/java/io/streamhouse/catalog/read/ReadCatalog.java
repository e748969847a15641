package io.streamhouse.catalog.read;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Table;
import java.util.List;
import java.util.Optional;

/** The one door for reads. Safe to share between threads. Every failure is a {@code StreamhouseException}. */
public interface ReadCatalog {
    /** The schema of the system tables. */
    String SYSTEM_SCHEMA = "sys";

    /** Pins one cut per source and plans every reference at it. Refuses a table on which the principal has a policy. */
    default QueryPlan plan(Session session, List<TableReference> references) {
        return plan(session, references, List.of());
    }

    /**
     * The same, with the histories of some tables. Then the cuts are the latest ones, whatever the session's freshness allows. Waits
     * briefly for a cut at a time that has only just passed.
     *
     * @throws io.streamhouse.catalog.StreamhouseException {@code TIME_NOT_KEPT} if a table's rows at a time asked for are not known
     */
    QueryPlan plan(Session session, List<TableReference> references, List<HistoryRequest> histories);

    /** The same for a caller that applies each table's {@linkplain QueryPlan#policy policy}, so that none is refused for having one. */
    default QueryPlan planWithPolicies(
            Session session, List<TableReference> references, List<HistoryRequest> histories) {
        return plan(session, references, histories);
    }

    /** The tables that the principal may see, by name. */
    List<Table> tables(Principal principal);

    /** Whether the principal may see a schema of that name, which may have no tables. Asking for a hidden one is recorded. */
    default boolean hasSchema(Principal principal, String name) {
        return tables(principal).stream()
                .anyMatch(table -> table.name().schema().equalsIgnoreCase(name));
    }

    /** Records that a read was refused for the principal's policy, and gives the refusal back to be thrown. */
    default StreamhouseException refusal(Principal principal, Table table, StreamhouseException why) {
        return why;
    }

    /** The table of that name, whatever its state; a tier suffix is ignored. */
    Table table(Session session, TableReference reference);

    /** Of a table that {@link #table} gave, or empty unless it is a metrics table. */
    default Optional<MetricColumns> metricColumns(Table table) {
        return Optional.empty();
    }

    /** The present rows of a table in {@link #SYSTEM_SCHEMA}. */
    SystemTable systemTable(Principal principal, String name);

    List<String> systemTableNames();

    /** Fails if the principal's token has ended. */
    default boolean isAdministrator(Principal principal) {
        return false;
    }

    /** Whether the principal is held to a user's {@linkplain io.streamhouse.catalog.access.Shares share} of the server. */
    default boolean hasShare(Principal principal) {
        return false;
    }
}
