package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Queries;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs a write's queries as its principal would, each as a request of its own that stops with the write. */
final class WriteQueries implements Queries {
    private static final Pattern PLACE = Pattern.compile(" at line \\d+, column \\d+");

    private final SqlService sql;
    private final Session session;
    private final Cancellation cancellation;

    WriteQueries(SqlService sql, Session session, Cancellation cancellation) {
        this.sql = sql;
        // A write that read an older tier would lose updates.
        this.session = new Session(session.principal(), session.schema(), null, null);
        this.cancellation = cancellation;
    }

    @Override
    public Result open(String query) {
        Answer answer = execute(query);
        return new Result() {
            @Override
            public List<Field> columns() {
                return answer.result().columns();
            }

            @Override
            public @Nullable Object @Nullable [] next() {
                @Nullable Object[] row = answer.result().next();
                if (row == null) {
                    // The time limit is the query's, and must not run on into the writing.
                    answer.close();
                }
                return row;
            }

            @Override
            public void close() {
                answer.close();
            }
        };
    }

    private Answer execute(String query) {
        try {
            return sql.execute(session, query, null, cancellation);
        } catch (StreamhouseException e) {
            // The user did not write this query, so a place in it would mislead.
            throw e.code() == ErrorCode.SYNTAX_ERROR
                    ? new StreamhouseException(
                            e.code(), PLACE.matcher(e.getMessage()).replaceFirst(""), e.hint(), e)
                    : e;
        }
    }
}
