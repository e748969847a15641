package io.streamhouse.server.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.SqlText;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.write.StreamDefinitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs ERASE, and passes the other commands on. */
public final class EraseCommands implements CommandRunner {
    private static final int MOST_KEYS = 100_000;

    private final Catalog catalog;
    private final Eraser eraser;
    private final Supplier<SqlService> queries;
    private final CommandRunner others;

    public EraseCommands(Catalog catalog, Eraser eraser, Supplier<SqlService> queries, CommandRunner others) {
        this.catalog = catalog;
        this.eraser = eraser;
        this.queries = queries;
        this.others = others;
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        return command instanceof Command.Erase erase
                ? erase(session, erase, cancellation)
                : others.run(session, command, cancellation);
    }

    private Result erase(Session session, Command.Erase erase, Cancellation cancellation) {
        Principal principal = session.principal();
        Table named = catalog.reads().table(session, erase.table());
        if (named.generation() != null && named.generation().schema().isStream()) {
            throw StreamDefinitions.appendOnly(named.name());
        }
        SourceRecord source = catalog.store().image().sourceOf(named);
        if (source.goal() == SourceRecord.Goal.RUNNING && catalog.vitals().error(source.id()) == null) {
            // The row has most likely been deleted in the source a moment ago.
            catalog.syncs().catchUp(principal, source.name(), cancellation::check);
        }
        Table table = catalog.reads().table(session, erase.table());
        List<@Nullable Object[]> keys = keys(session, table, erase.condition(), cancellation);
        if (source.isNative()) {
            delete(session, table, erase.condition(), cancellation);
        }
        eraser.erase(principal, table, keys, cancellation::check);
        queries.get().dropCachedRows();

        List<@Nullable Object[]> left = keys(session, table, erase.condition(), cancellation);
        if (left.stream().anyMatch(new ErasedKeys(keys)::has)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    table.name() + " still has versions of the erased keys",
                    "If a key was written again meanwhile, run the statement again. Versions from before a change of the key's type go with SET (history = 'off').");
        }
        Rows rows = new Rows("erased_keys BIGINT");
        rows.add((long) keys.size());
        return Result.of(rows.build());
    }

    /** So that whatever follows the table's changes loses the rows too. */
    private void delete(Session session, Table table, String condition, Cancellation cancellation) {
        TableSchema schema = requireNonNull(table.generation()).schema();
        if (schema.isStream()) {
            return;
        }
        String name = SqlText.name(table.name().table());
        String same = ErasedKeys.columns(schema).stream()
                .map(column -> SqlText.name(column.name()))
                .map(column -> "\"$erased\"." + column + " IS NOT DISTINCT FROM " + name + "." + column)
                .collect(Collectors.joining(" AND "));
        String statement =
                "DELETE FROM " + SqlText.name(table.name().schema()) + "." + name + " WHERE EXISTS (SELECT 1 FROM ("
                        + keyQuery(table, condition) + ") AS \"$erased\" WHERE " + same + ")";
        Session freshest = new Session(session.principal(), session.schema(), null, null);
        queries.get().execute(freshest, statement, null, cancellation).close();
    }

    /** Those of every version that meets the condition. */
    private List<@Nullable Object[]> keys(Session session, Table table, String condition, Cancellation cancellation) {
        List<@Nullable Object[]> keys = new ArrayList<>();
        Session freshest = new Session(session.principal(), session.schema(), null, null);
        try (Answer answer = queries.get().execute(freshest, keyQuery(table, condition), null, cancellation)) {
            for (@Nullable Object[] key = answer.result().next();
                    key != null;
                    key = answer.result().next()) {
                if (keys.size() == MOST_KEYS) {
                    throw new StreamhouseException(
                            ErrorCode.REQUEST_TOO_LARGE,
                            "The condition holds for more than " + MOST_KEYS + " keys of " + table.name(),
                            "Nothing was erased. Narrow it, or erase them in several statements.");
                }
                if (!requireNonNull(table.generation()).schema().keyless()
                        && Arrays.asList(key).contains(null)) {
                    throw new StreamhouseException(
                            ErrorCode.NOT_SUPPORTED,
                            "The condition holds for versions from before " + table.name() + " had its present key",
                            "Nothing was erased. ALTER TABLE ... SET (history = 'off') deletes all of its history; then run this again.");
                }
                keys.add(key);
            }
        }
        return keys;
    }

    private String keyQuery(Table table, String condition) {
        Generation generation = table.generation();
        // The query says why a table that has never been copied cannot be read.
        String columns = generation == null
                ? "*"
                : ErasedKeys.columns(generation.schema()).stream()
                        .map(column -> SqlText.name(column.name()))
                        .collect(Collectors.joining(", "));
        boolean remembers = catalog.store().image().timeline(table.id()).retention() != null;
        TableName name = table.name();
        return "SELECT DISTINCT " + columns + " FROM " + SqlText.name(name.schema()) + "."
                + SqlText.name(name.table() + (remembers ? "$history" : "")) + " AS " + SqlText.name(name.table())
                + " WHERE (" + condition + "\n)";
    }
}
