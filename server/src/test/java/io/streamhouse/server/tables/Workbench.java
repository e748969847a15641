package io.streamhouse.server.tables;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.sql.write.TableLoader;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.MemoryHotStore;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Native tables on the real catalog and query engine, over a hot tier in memory whose writes a test can watch. */
public final class Workbench implements AutoCloseable {
    static final Session APP = new Session(new Principal("admin", "default"), "app", null, null);

    public final Catalog catalog;
    final HotStore hot = watched(HotStore.class, new MemoryHotStore());
    public final SqlService sql;
    volatile NativeTables tables;
    /** Runs before each write to the hot tier. */
    volatile Runnable beforeWrite = () -> {};

    private final Path directory;

    public Workbench(Path directory) {
        this(directory, SqlLimits.DEFAULT);
    }

    public Workbench(Path directory, SqlLimits limits) {
        this(directory, limits, new Catalog(directory.resolve("catalog.db"), Clock.systemUTC()));
    }

    Workbench(Path directory, SqlLimits limits, Catalog catalog) {
        this.directory = directory;
        this.catalog = catalog;
        restart();
        CommandRunner others = (session, command, cancellation) -> {
            throw new AssertionError("not for native tables: " + command);
        };
        sql = new SqlService(
                new SqlService.Storage(catalog.reads(), hot, null, null, directory.resolve("sql"), List.of(directory)),
                (session, command, cancellation) ->
                        new NativeCommands(catalog, tables, others).run(session, command, cancellation),
                limits);
        run("CREATE SCHEMA app");
    }

    /** Forgets all that the writers had in memory. */
    public void restart() {
        tables = new NativeTables(
                catalog,
                hot,
                () -> sql,
                location -> {},
                Scratch.in(directory.resolve("writes"), 16 << 20),
                Clock.systemUTC());
    }

    /** Good until the next restart. */
    public TableLoader loader() {
        return tables;
    }

    /** Good until the next restart. */
    public Streams streams() {
        return new Streams(catalog, tables, new NativeCommands(catalog, tables, null));
    }

    public void beforeEachWrite(Runnable step) {
        beforeWrite = step;
    }

    /** The rows, with a comma between values and a semicolon between rows. */
    public String run(String script) {
        return run(script, new Cancellation());
    }

    String run(String script, Cancellation cancellation) {
        try (Answer answer = sql.execute(APP, script, null, cancellation)) {
            StringJoiner rows = new StringJoiner("; ");
            for (Object[] row = answer.result().next();
                    row != null;
                    row = answer.result().next()) {
                rows.add(Arrays.deepToString(row).replaceAll("^\\[|]$", ""));
            }
            return rows.toString();
        }
    }

    /** The code and the message. */
    public String failure(String script) {
        try {
            return "no failure: " + run(script);
        } catch (StreamhouseException e) {
            return e.code() + ": " + e.getMessage();
        }
    }

    private <T> T watched(Class<T> type, Object real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("upsert")) {
                        beforeWrite.run();
                    }
                    try {
                        Object result = method.invoke(real, arguments);
                        Class<?> returned = method.getReturnType();
                        return returned == HotTable.class || returned == HotWriter.class
                                ? watched(returned, result)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    @Override
    public void close() throws SQLException {
        sql.close();
        catalog.close();
    }
}
