package io.streamhouse.catalog.read;

import io.streamhouse.catalog.table.Table;
import java.util.List;

/** The one door for reads. Safe to share between threads. Every failure is a {@code StreamhouseException}. */
public interface ReadCatalog {
    /** The schema of the system tables. */
    String SYSTEM_SCHEMA = "sys";

    /** Pins one cut per source and plans every reference at it. */
    QueryPlan plan(Session session, List<TableReference> references);

    /** The tables that the principal may see, by name. */
    List<Table> tables(Principal principal);

    /** The table of that name, whatever its state; a tier suffix is ignored. */
    Table table(Session session, TableReference reference);

    /** The present rows of a table in {@link #SYSTEM_SCHEMA}. */
    SystemTable systemTable(Principal principal, String name);

    List<String> systemTableNames();
}
