package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.live.Inputs;
import io.streamhouse.sql.live.LiveQuery;
import io.streamhouse.sql.syntax.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The query of a {@code SUBSCRIBE}. */
final class LiveSql implements LiveQuery {
    private static final List<String> CLOCK_FUNCTIONS = List.of(
            "age",
            "ago",
            "now",
            "today",
            "get_current_time",
            "get_current_timestamp",
            "transaction_timestamp",
            "current_date",
            "current_localtime",
            "current_localtimestamp");

    /** DuckDB's parser takes these for columns. */
    private static final List<String> CLOCK_WORDS =
            List.of("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp");

    private final ReadCatalog catalog;
    private final Request request;
    private final Function<Session, Execution> opener;
    private Session session;
    private @Nullable Inputs inputs;

    LiveSql(ReadCatalog catalog, Session session, Request request, Function<Session, Execution> opener) {
        this.catalog = catalog;
        this.session = session;
        this.request = request;
        this.opener = opener;
    }

    /** Refuses a script whose SUBSCRIBE could not reach its client, before any of it runs. */
    static void requireCarried(List<Statement> statements, boolean pushes) {
        for (int index = 0; index < statements.size(); index++) {
            if (statements.get(index) instanceof Statement.Subscribe && !pushes) {
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED,
                        "SUBSCRIBE never ends, and this connection cannot carry its pushed rows",
                        "Run it in streamhouse sql, or send it to POST /v1/sql with Accept: text/event-stream.");
            }
            if (statements.get(index) instanceof Statement.Subscribe && index < statements.size() - 1) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "SUBSCRIBE never ends, so no statement can follow it",
                        "Put it last.");
            }
        }
    }

    static boolean readsClock(QueryTree tree) {
        Stream<String> functions = tree.root().findValuesAsText("function_name").stream();
        Stream<String> words = tree.root().findValues("column_names").stream()
                .map(names -> names.path(0).asText());
        return functions.map(SqlText::fold).anyMatch(CLOCK_FUNCTIONS::contains)
                || words.map(SqlText::fold).anyMatch(CLOCK_WORDS::contains);
    }

    @Override
    public Result run() {
        boolean opened = false;
        try {
            Execution execution = opener.apply(session);
            execution.whenClosed(request::rests);
            opened = true;
            session = session.after(execution.plans());
            inputs = execution.inputs();
            return execution;
        } finally {
            if (!opened) {
                request.rests();
            }
        }
    }

    @Override
    public boolean mayHaveChanged() {
        return inputs == null || inputs.haveChanged(catalog, session);
    }
}
