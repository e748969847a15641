package io.streamhouse.sql;

/** Translates KQL against the tables that a session may know of. */
final class KqlQueries {
    private KqlQueries() {}

    /** {@code prepare} binds a query without running it. */
    static Kql translate(Session session, String text, Listings listings, Function<Statement.Query, Result> prepare) {
        return Kql.translate(text, table -> {
            // Only a read plan tells the columns of a history, or of a lake tier that has not yet seen a change of them.
            if (table.table().contains("$") || session.tier() != null) {
                try (Result all = prepare.apply(Listings.everything(table))) {
                    return List.copyOf(all.columns());
                }
            }
            return listings.columns(session, table);
        });
    }

    /** DuckDB's failures have a hint about SQL. */
    static StreamhouseException reworded(StreamhouseException failure) {
        return failure.code() == ErrorCode.QUERY_FAILED
                ? new StreamhouseException(failure.code(), String.valueOf(failure.getMessage()), "Check the values that the query meets. EXPLAIN shows the SQL that it runs as.", failure)
                : failure;
    }
}
