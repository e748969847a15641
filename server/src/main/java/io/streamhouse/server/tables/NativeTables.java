package io.streamhouse.server.tables;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Options;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.write.Changes;
import io.streamhouse.sql.write.Definitions;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.sql.write.Queries;
import io.streamhouse.sql.write.RowSource;
import io.streamhouse.sql.write.Scratch;
import io.streamhouse.sql.write.TableLoader;
import io.streamhouse.storage.cut.ForeignWriteException;
import io.streamhouse.storage.cut.UndisturbedTable;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotTable;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The door to the tables that users write. A statement has its table to itself from before its first read until its cut
 * is stored, so none loses another's update. Safe to share between threads.
 */
public final class NativeTables implements TableLoader {
    /** How often {@link #round} is to be called. */
    public static final Duration PERIOD = Duration.ofMillis(40);

    private record Name(String workspace, String schema, String table) {}

    private final Catalog catalog;
    private final HotStore hot;
    private final Supplier<SqlService> sql;
    private final Consumer<String> checkLocation;
    private final Scratch scratch;
    private final Clock clock;
    private final Map<Long, SchemaWriter> writers = new ConcurrentHashMap<>();
    private final Locks<Name> locks = new Locks<>();
    private final NativeNames nativeNames;
    private final BatchWrites batches;

    /** {@code checkLocation} throws unless files can be written at a cold location. */
    public NativeTables(
            Catalog catalog,
            HotStore hot,
            Supplier<SqlService> sql,
            Consumer<String> checkLocation,
            Scratch scratch,
            Clock clock) {
        this.catalog = catalog;
        this.hot = hot;
        this.sql = sql;
        this.checkLocation = checkLocation;
        this.scratch = scratch;
        this.clock = clock;
        nativeNames = new NativeNames(catalog);
        batches = new BatchWrites(catalog, this);
        catalog.schemas().dropUnfinishedTables(any -> true);
        Descriptions.register(catalog);
    }

    /** Has each schema tended, apart from the others, since a recovery may take long. */
    public void round(Executor tenders) {
        writers.keySet().removeIf(id -> !catalog.store().image().sources().containsKey(id));
        catalog.store().image().sources().values().stream()
                .filter(SourceRecord::isNative)
                .forEach(schema -> tenders.execute(writer(schema.id())::tend));
    }

    @Override
    public Optional<TableSchema> schemaOf(Session session, TableReference reference) {
        return nativeNames
                .find(session, reference)
                .filter(table -> table.state() != Table.State.COPYING)
                .map(table -> requireNonNull(table.generation()).schema());
    }

    @Override
    public long load(Session session, Load load, RowSource rows, Cancellation cancellation) {
        List<String> names = load.columns().stream().map(Column::name).toList();
        return holding(session, load.table(), cancellation, () -> {
            if (nativeNames.find(session, load.table()).isPresent()) {
                return write(
                        session,
                        load.table(),
                        load.upsert() ? Set.of(Privilege.INSERT, Privilege.UPDATE) : Set.of(Privilege.INSERT),
                        cancellation,
                        (table, changes) -> changes.load(fitting(table, load.columns()), rows, load));
            }
            List<Write.ColumnDefinition> columns = load.columns().stream()
                    .map(column -> new Write.ColumnDefinition(column.name(), column.type(), false, Expression.NULL))
                    .toList();
            NativeTable table = Definitions.create(
                    nativeNames.newName(session, load.table(), true), columns, load.key(), load.options());
            return create(
                    session,
                    table,
                    load.options(),
                    cancellation,
                    changes -> changes.load(table.indexes(names), rows, load));
        });
    }

    private static List<Integer> fitting(NativeTable table, List<Column> columns) {
        List<Integer> indexes = table.indexes(columns.stream().map(Column::name).toList());
        for (int at = 0; at < indexes.size(); at++) {
            Column column = table.columns().get(indexes.get(at));
            if (!column.type().equals(columns.get(at).type())) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_VALUE,
                        "The column " + column.name() + " of " + table.name() + " is "
                                + column.type().sql() + ", and the rows have "
                                + columns.get(at).type().sql(),
                        "Nothing was written. If the table has just been altered, load the rows again.");
            }
        }
        return indexes;
    }

    /** Writes what {@code gather} puts into the changes, and returns how many rows that affected. */
    long write(
            Session session,
            TableReference reference,
            Set<Privilege> needed,
            Cancellation cancellation,
            BiConsumer<NativeTable, Changes> gather) {
        return with(session, reference, needed, cancellation, target -> {
            try (Changes changes = changes(session, target.definition(), cancellation)) {
                gather.accept(target.definition(), changes);
                long affected = changes.check(target.stored());
                if (changes.writeCount() > 0) {
                    target.writer().write(target.table(), changes, cancellation);
                }
                return affected - changes.duplicates();
            }
        });
    }

    /** Creates a table with the rows that {@code gather} gives, and its schema if need be. The caller holds the name. */
    long create(
            Session session,
            NativeTable table,
            Map<String, String> options,
            Cancellation cancellation,
            Consumer<Changes> gather) {
        Map<String, String> forCatalog = new HashMap<>(options);
        forCatalog.remove(Definitions.VERSION);
        if (table.eventTime() >= 0) {
            forCatalog.put(
                    Definitions.EVENT_TIME,
                    table.columns().get(table.eventTime()).name());
        }
        Principal principal = session.principal();
        Rights rights = catalog.guard().rights(principal);
        nativeNames.requireCreate(rights, table.name().schema());
        catalog.guard().requireOwnPlaces(rights, options);
        checkOptions(forCatalog);
        try (Changes changes = changes(session, table, cancellation)) {
            gather.accept(changes);
            long affected = changes.check(null);
            SourceRecord schema =
                    catalog.schemas().create(session.principal(), table.name().schema(), true);
            writer(schema.id()).create(table, forCatalog, changes, cancellation);
            catalog.grants().giveToCreator(principal, table.name());
            catalog.audit()
                    .record(
                            principal,
                            table.schema().isStream() ? "create stream" : "create table",
                            table.name().toString());
            return affected;
        }
    }

    /** Null unless the table is a stream. */
    public static @Nullable StreamRules streamRules(Image image, long tableId) {
        TableRecord record = image.tables().get(tableId);
        return record == null
                        || record.memo() == null
                        || !image.sourceOf(record.table()).isNative()
                ? null
                : NativeTable.of(record.table(), record.memo()).stream();
    }

    void checkOptions(Map<String, String> options) {
        Optional.ofNullable(Options.ofStatement(options).layout().coldLocation())
                .ifPresent(checkLocation);
    }

    <T> T with(
            Session session,
            TableReference reference,
            Set<Privilege> needed,
            Cancellation cancellation,
            Function<Target, T> work) {
        return holding(session, reference, cancellation, () -> {
            Table found = nativeNames.require(session, reference);
            catalog.guard().admitWrite(session.principal(), found, needed);
            catalog.objects().requireWritable(session.principal(), found);
            SchemaWriter writer = writer(found.sourceId());
            TableRecord record = writer.settled(found, cancellation);
            Table table = record.table();
            TablePoint point =
                    catalog.store().image().cut(table.sourceId()).cut().tables().get(table.id());
            if (point == null) {
                throw new StreamhouseException(
                        ErrorCode.TABLE_REFUSED,
                        table.name() + " cannot be written: "
                                + Objects.requireNonNullElse(table.error(), "it has just been dropped"),
                        "sys.tables shows its state.");
            }
            HotTable stored = point.offset() == 0 ? null : hot.table(requireNonNull(table.generation()));
            // Others append to a stream meanwhile, and none of its rows is looked up here.
            if (stored != null && catalog.store().isShared() && !stored.schema().isStream()) {
                stored = new UndisturbedTable(stored, point::offset);
            }
            return work.apply(new Target(
                    table, record.options(), NativeTable.of(table, requireNonNull(record.memo())), stored, writer));
        });
    }

    /** Has the name to itself, whether or not there is such a table. May be nested. */
    <T> T holding(Session session, TableReference reference, Cancellation cancellation, Supplier<T> work) {
        String schema = Objects.requireNonNullElse(NativeNames.schemaName(session, reference), "");
        try {
            return locks.holding(
                    new Name(session.principal().workspace(), folded(schema), folded(reference.table())),
                    cancellation,
                    work);
        } catch (ForeignWriteException e) {
            throw SchemaWriter.disturbed(e);
        } catch (UncheckedIOException e) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "The statement's rows could not be kept on disk: " + StreamhouseException.describe(e),
                    "Nothing was written. Check that the data directory's disk has room.",
                    e);
        } catch (StreamhouseException e) {
            throw e.code() == ErrorCode.WRITER_FENCED
                    ? new StreamhouseException(
                            ErrorCode.UNAVAILABLE,
                            "The statement was interrupted by an ERASE in its schema",
                            "Nothing was written. Run it again.",
                            e)
                    : e;
        }
    }

    /** Names that {@link String#equalsIgnoreCase} takes for one fold to one. */
    private static String folded(String name) {
        return name.codePoints()
                .map(each -> Character.toLowerCase(Character.toUpperCase(each)))
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    Changes changes(Session session, NativeTable table, Cancellation cancellation) {
        return new Changes(table, scratch, queries(session, cancellation), cancellation::check);
    }

    Queries queries(Session session, Cancellation cancellation) {
        return new WriteQueries(sql.get(), session, cancellation);
    }

    /** The time up to which the job that writes the table has said that it is complete. */
    public OptionalLong completeMicros(long tableId) {
        return batches.completeMicros(tableId);
    }

    /** When the first batch of the job that writes the table was committed. */
    public OptionalLong firstBatchMicros(Table table) {
        return batches.firstMicros(table);
    }

    NativeNames names() {
        return nativeNames;
    }

    BatchWrites batches() {
        return batches;
    }

    SchemaWriter writer(long schemaId) {
        return writers.computeIfAbsent(schemaId, id -> new SchemaWriter(catalog, hot, clock, id));
    }
}
