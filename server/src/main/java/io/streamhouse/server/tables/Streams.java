package io.streamhouse.server.tables;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.server.streams.OpenStreams;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.write.NativeTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The door to streams for the protocols that are not SQL. Safe to share between threads. */
public record Streams(Catalog catalog, NativeTables tables, CommandRunner commands) {
    /** Refuses any other kind of table. For one thread and one request. */
    public StreamAccess open(Session session, TableReference reference) {
        long id = tables.names().require(session, reference).id();
        TableRecord record = catalog.store().image().tables().get(id);
        if (record == null || record.table().state() == Table.State.COPYING) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_FOUND, "There is no stream " + reference, "CREATE STREAM makes one.");
        }
        Table table = record.table();
        if (table.state() == Table.State.REFUSED) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_REFUSED,
                    table.name() + " cannot be used: " + table.error(),
                    "sys.tables shows its state.");
        }
        NativeTable definition = NativeTable.of(table, requireNonNull(record.memo()));
        if (definition.stream() == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, table.name() + " is not a stream", "Write to a table with INSERT.");
        }
        return new StreamAccess(
                catalog, session.principal(), table, definition, tables.queries(session, new Cancellation()));
    }

    /**
     * Runs work on a schema's streams, and returns once that is durable. The work shares its transaction with that of other
     * clients, so it must keep its own refusals to itself, and throw only what the storage throws.
     */
    public void transact(long schemaId, Consumer<OpenStreams> work) {
        tables.writer(schemaId).shared().run(work);
    }

    /** Appends JSON objects: all of them, or none. */
    List<StreamLog.Appended> append(Session session, TableReference reference, List<String> objects) {
        StreamAccess stream = open(session, reference);
        Function<StreamLog, List<@Nullable Object[]>> prepared =
                stream.prepare(rows -> IntStream.range(0, objects.size())
                        .<@Nullable Object[]>mapToObj(at -> rows.ofJson(objects.get(at), at + 1L))
                        .toList());
        List<StreamLog.Appended> appended = new ArrayList<>();
        AtomicReference<@Nullable StreamhouseException> refusal = new AtomicReference<>();
        transact(stream.table().sourceId(), streams -> {
            StreamLog log = streams.find(stream.table().id());
            if (log == null) {
                refusal.set(stream.dropped());
                return;
            }
            List<@Nullable Object[]> rows;
            try {
                rows = prepared.apply(log);
                log.requireRoom(rows.size());
            } catch (StreamhouseException e) {
                refusal.set(e);
                return;
            }
            rows.forEach(row -> appended.add(log.append(row, null)));
        });
        StreamhouseException refused = refusal.get();
        if (refused != null) {
            throw refused;
        }
        return appended;
    }

    /** Creates one with free fields, and its schema if need be. */
    public void create(Session session, TableReference reference, String redisKey) {
        Cancellation cancellation = new Cancellation();
        tables.holding(session, reference, cancellation, () -> {
            new StreamStatement(catalog, tables, session, cancellation)
                    .create(new Write.CreateStream(reference, false, List.of(), Map.of()), redisKey);
            return reference;
        });
    }

    public void requireCreate(Session session, String schema) {
        tables.names().requireCreate(catalog.guard().rights(session.principal()), schema);
    }

    /** As {@code DROP STREAM IF EXISTS} does. */
    public void drop(Session session, TableReference reference) {
        commands.run(session, new Command.WriteTable(new Write.DropTable(reference, true, false)), new Cancellation())
                .close();
    }
}
