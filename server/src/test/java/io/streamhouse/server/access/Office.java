package io.streamhouse.server.access;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.feed.FeedLimits;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.tables.NativeTables;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.MemoryHotStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Native tables behind the real gate, with the user ann, who has the role analyst. */
public final class Office implements AutoCloseable {
    static final Principal ADMIN = new Principal("admin", "default");

    public final Catalog catalog;
    public final Streams streams;
    final SqlService sql;
    public final Feeds feeds;
    public final NativeTables tables;
    public final Principal ann;

    /** Runs what is not about native tables or governance. */
    public volatile CommandRunner others = (session, command, cancellation) -> Result.empty();

    public Office(Path directory) {
        catalog = new Catalog(directory.resolve("catalog.db"), Clock.systemUTC());
        HotStore hot = new MemoryHotStore();
        tables = new NativeTables(
                catalog,
                hot,
                this::sql,
                location -> {},
                Scratch.in(directory.resolve("writes"), 16 << 20),
                Clock.systemUTC());
        CommandRunner sources = (session, command, cancellation) -> others.run(session, command, cancellation);
        CommandRunner commands = new CommandGate(
                catalog, new GovernanceCommands(catalog, this::sql, new NativeCommands(catalog, tables, sources)));
        streams = new Streams(catalog, tables, commands);
        sql = new SqlService(
                new SqlService.Storage(catalog.reads(), hot, null, null, directory.resolve("sql"), List.of(directory)),
                commands,
                SqlLimits.DEFAULT);
        feeds = new Feeds(
                catalog,
                new TableRows(null, hot, directory.resolve("feeds"), 1 << 20),
                new FeedLimits(3, 1 << 20, 100, 4),
                Clock.systemUTC());
        feeds.applyPoliciesWith(sql::policies);
        ann = user("ann");
        admin("CREATE SCHEMA app; CREATE ROLE analyst; GRANT analyst TO ann");
    }

    private SqlService sql() {
        return sql;
    }

    Principal user(String name) {
        return signIn(admin("CREATE USER " + name));
    }

    /** Takes the row that a statement gave a token in. */
    Principal signIn(String row) {
        return catalog.accounts()
                .principal(row.substring(row.indexOf(", ") + 2))
                .orElseThrow();
    }

    public String admin(String script) {
        return as(ADMIN, script);
    }

    /** The rows, with a comma between values and a semicolon between rows. */
    String as(Principal principal, String script) {
        try (Answer answer = sql.execute(new Session(principal, "app", null, null), script, null, new Cancellation())) {
            StringJoiner rows = new StringJoiner("; ");
            for (Object[] row = answer.result().next();
                    row != null;
                    row = answer.result().next()) {
                rows.add(Arrays.deepToString(row).replaceAll("^\\[|]$", ""));
            }
            return rows.toString();
        }
    }

    /** The code, the message and the hint. */
    public String failure(Principal principal, String script) {
        try {
            return "no failure: " + as(principal, script);
        } catch (StreamhouseException e) {
            return e.code() + ": " + StreamhouseException.describe(e);
        }
    }

    @Override
    public void close() throws SQLException {
        feeds.close();
        sql.close();
        catalog.close();
    }
}
