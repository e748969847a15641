package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.kql.Kql;
import io.streamhouse.sql.syntax.Statement;
import java.util.List;

/** Translates KQL against the tables that a session may know of, and opens the result as any query is opened. */
final class KqlQueries {
    interface Door {
        Execution open(Statement.Query query, boolean run);
    }

    private KqlQueries() {}

    static Execution open(Session session, Statement.Kql written, Listings listings, boolean run, Door door) {
        Kql query = Kql.translate(written.text(), table -> {
            // Only a read plan tells the columns of a history, or of a lake tier that has not yet seen them change.
            if (table.table().contains("$") || session.tier() != null) {
                try (Execution all = door.open(Listings.everything(table), false)) {
                    return List.copyOf(all.columns());
                }
            }
            return listings.columns(session, table);
        });
        String sql = written.asOf() == null ? query.sql() : query.sql() + " AS OF (" + written.asOf() + ")";
        try {
            return door.open(new Statement.Query(sql, 1, 1), run).answering(query);
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.QUERY_FAILED) {
                throw e;
            }
            throw new StreamhouseException(
                    e.code(),
                    String.valueOf(e.getMessage()),
                    "Check the values that the query meets. EXPLAIN shows the SQL that it runs as.",
                    e);
        }
    }
}
