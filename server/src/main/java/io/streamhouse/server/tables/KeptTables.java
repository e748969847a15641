package io.streamhouse.server.tables;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.write.Definitions;
import java.util.Optional;
import java.util.function.Function;

/** What continuous objects need of the native tables that they keep. Safe to share between threads. */
public record KeptTables(NativeTables tables) {
    /** Has the name to itself while the work runs, and refuses it if a table has it. */
    public <T> T withFreeName(
            Session session, TableReference reference, Cancellation cancellation, Function<TableName, T> work) {
        return tables.holding(session, reference, cancellation, () -> {
            TableName name = tables.names().newName(session, reference, false);
            Definitions.requireTableName(name.table());
            tables.names().find(session, reference).ifPresent(present -> {
                throw SchemaWriter.taken(present.name());
            });
            return work.apply(name);
        });
    }

    /** The native table of that name, or empty if there is no table at all. */
    public Optional<Table> find(Session session, TableReference reference) {
        return tables.names().find(session, reference);
    }

    /** Also removes the object that keeps it. */
    public void drop(Table table, Cancellation cancellation) {
        tables.writer(table.sourceId()).drop(table, cancellation);
    }
}
