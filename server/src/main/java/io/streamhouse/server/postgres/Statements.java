package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Parser;
import io.streamhouse.sql.write.Written;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one connection's statements, and words their outcomes as Postgres does. */
final class Statements {
    private static final Set<String> QUERIES =
            Set.of("select", "with", "from", "values", "table", "pivot", "unpivot", "(");
    /** Their columns are learnt by running them. */
    private static final Set<String> LISTINGS = Set.of("show", "describe", "desc", "explain", "promql");

    /** They give rows and change nothing, but their columns are known only once they have run, which may take long. */
    private static final Set<String> CHECKS = Set.of("sync", "verify", "check");

    private static final Set<String> WRITES_ROWS = Set.of("insert", "upsert", "update", "delete");

    /**
     * A statement that has started.
     *
     * @param tag null if it is SELECT and the number of rows
     * @param release frees the result
     */
    record Outcome(Result result, @Nullable String tag, Runnable release) {
        static Outcome done(String tag) {
            return new Outcome(Result.empty(), tag, () -> {});
        }
    }

    private final SqlService sql;
    private final SessionState state;
    private final int processId;
    private final Map<String, Prepared> prepared;

    Statements(SqlService sql, SessionState state, int processId, Map<String, Prepared> prepared) {
        this.sql = sql;
        this.state = state;
        this.processId = processId;
        this.prepared = prepared;
    }

    /** Whether it is known to give no rows, so that it need not start before the client says so. */
    static boolean givesNoRows(String text) {
        Words words = new Words(text);
        String verb = words.word(0);
        return !QUERIES.contains(verb) && !LISTINGS.contains(verb) && !CHECKS.contains(verb) && !verb.equals("kql");
    }

    /** The columns, learnt without changing anything. Those of SYNC, VERIFY and CHECK cannot be. */
    List<Result.Field> columns(String text, Cancellation cancellation) {
        Words words = new Words(text);
        if (LISTINGS.contains(words.word(0))) {
            Outcome listing = start(text, cancellation);
            List<Result.Field> columns = listing.result().columns();
            listing.release().run();
            return columns;
        }
        List<Result.Field> columns = new ArrayList<>();
        boolean kql = words.are(0, "kql");
        if (kql || QUERIES.contains(words.word(0))) {
            state.requireUsable();
            try (Answer answer = sql.execute(
                    state.reading(),
                    "DESCRIBE " + (kql ? text : Dialect.translate(text, words, state, processId)),
                    null,
                    cancellation)) {
                for (@Nullable Object[] row = answer.result().next();
                        row != null;
                        row = answer.result().next()) {
                    columns.add(new Result.Field(String.valueOf(row[0]), String.valueOf(row[1])));
                }
            }
        }
        return columns;
    }

    Outcome start(String text, Cancellation cancellation) {
        Words words = new Words(text);
        String verb = words.word(0);
        String tag = state.run(words);
        if (tag != null) {
            return Outcome.done(tag);
        }
        if (verb.equals("discard") || verb.equals("deallocate")) {
            return forget(words);
        }
        if (verb.equals("show") && !words.are(1, "tables")) {
            return show(words);
        }
        if (QUERIES.contains(verb)) {
            return rows(state.reading(), Dialect.translate(text, words, state, processId), null, cancellation);
        }
        if (verb.equals("kql")) {
            Outcome query = rows(state.reading(), text, null, cancellation);
            return new Outcome(new KqlRows(query.result()), null, query.release());
        }
        if (LISTINGS.contains(verb)) {
            String done = verb.equals("promql") ? null : verb.equals("explain") ? "EXPLAIN" : "SHOW";
            return rows(state.reading(), text, done, cancellation);
        }
        if (CHECKS.contains(verb)) {
            return rows(state.variables().session(), text, verb.toUpperCase(Locale.ROOT), cancellation);
        }
        if (Parser.parse(text).get(0) instanceof Command) {
            state.requireWritable();
        }
        return change(text, words, cancellation);
    }

    private Outcome change(String text, Words words, Cancellation cancellation) {
        String verb = words.word(0);
        String tag = (Set.of("create", "drop", "alter").contains(verb)
                        ? verb + " " + words.word(1)
                        : verb.equals("truncate") ? "truncate table" : verb)
                .toUpperCase(Locale.ROOT);
        Outcome outcome = rows(state.variables().session(), text, tag, cancellation);
        if (!(outcome.result() instanceof Written written)) {
            return outcome;
        }
        outcome.release().run();
        return Outcome.done((verb.equals("insert") || verb.equals("upsert")
                        ? "INSERT 0"
                        : WRITES_ROWS.contains(verb) ? tag : "SELECT")
                + " " + written.rows());
    }

    private Outcome rows(Session session, String text, @Nullable String tag, Cancellation cancellation) {
        Answer answer = sql.execute(session, text, null, cancellation);
        Session changed = answer.changedSession();
        if (changed != null) {
            state.adopt(changed);
        }
        return new Outcome(answer.result(), tag, answer::close);
    }

    private Outcome show(Words words) {
        String name = words.are(1, "transaction", "isolation", "level")
                ? "transaction_isolation"
                : words.are(1, "time", "zone") ? "timezone" : words.rest(1).toLowerCase(Locale.ROOT);
        List<@Nullable Object[]> rows = new ArrayList<>();
        rows.add(new Object[] {state.show(name)});
        return new Outcome(Result.of(List.of(new Column(1, name, Primitive.VARCHAR)), rows), "SHOW", () -> {});
    }

    private Outcome forget(Words words) {
        boolean all = words.are(words.size() - 1, "all");
        if (words.are(0, "discard")) {
            if (!all) {
                throw Refusal.unsupported("This form of DISCARD", "Write DISCARD ALL.");
            }
            state.reset("all");
        }
        if (all) {
            prepared.clear();
        } else if (prepared.remove(words.get(words.size() - 1).value()) == null) {
            throw noStatement();
        }
        return Outcome.done(words.word(0).toUpperCase(Locale.ROOT) + (all ? " ALL" : ""));
    }

    static Refusal noStatement() {
        return new Refusal("26000", "There is no prepared statement of that name", "Prepare it again.");
    }
}
