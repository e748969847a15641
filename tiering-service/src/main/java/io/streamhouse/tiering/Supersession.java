package io.streamhouse.tiering;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.HistoryWork;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.history.PastVersion;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.lake.SpillingSorter;
import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The versions that a volume of history lacks, as its rows, in the order of its key. Spills to disk past a memory bound. */
final class Supersession implements AutoCloseable {
    /** Marks an entry as no version to keep, but the news that its key and event time are the current row's again. */
    private static final byte CURRENT = 1;

    private final TableOwner.Context context;
    private final TableSchema schema;
    private final @Nullable Integer eventTimeId;
    private final Runnable checkCancelled;
    private final SpillingSorter sorter;
    private final RowCodec codec;

    private Supersession(
            TableOwner.Context context, TableSchema schema, @Nullable Integer eventTimeId, Runnable checkCancelled) {
        this.context = context;
        this.schema = schema;
        this.eventTimeId = eventTimeId;
        this.checkCancelled = checkCancelled;
        this.sorter = new SpillingSorter(context.scratch(), context.settings().collapseMemoryBytes());
        this.codec = new RowCodec(TimedRows.schema(schema));
    }

    /** Commits to a volume what it lacks of the item's work. */
    static MaintenanceCost commit(
            TableOwner.Context context, LakeTable volume, TieringWork.Item item, Runnable checkCancelled) {
        HistoryWork work = requireNonNull(item.history());
        LakeState state = volume.state();
        TableCut from = state == null ? null : state.warm().cut();
        TableSchema schema = item.generation().schema();
        int revision = state == null
                ? 0
                : state.warm().cut().revision() + (state.warm().schema().equals(schema) ? 0 : 1);
        TableCut cut = item.cut();
        try (Supersession versions = new Supersession(context, schema, work.eventTimeId(), checkCancelled)) {
            LongConsumer lost =
                    generationId -> context.catalog().reportLogLost(item.lake().id(), state, generationId);
            work.pieces()
                    .forEach(piece ->
                            versions.gather(piece.stretch(), (from == null ? 0 : from.offset()) - piece.base(), lost));
            return volume.commit(
                    from,
                    new TableCut(
                            cut.sequence(), cut.position(), cut.timeMicros(), cut.generation(), cut.offset(), revision),
                    schema,
                    TableRows.lastRows(versions.sorter, versions.codec, checkCancelled)
                            .iterator());
        }
    }

    /** The volume has the stretch's generation up to {@code reached}, which is past its last offset if it has its end too. */
    private void gather(Stretch stretch, long reached, LongConsumer lost) {
        ReadPlan.Tail changes = stretch.changes();
        if (reached > changes.to().offset()) {
            return;
        }
        TableSchema own = changes.generation().schema();
        Versioning versioning =
                new Versioning(stretch.startMicros(), eventTimeId == null ? null : own.indexOf(eventTimeId));
        Projection projection = Projection.between(VersionSchema.of(own), schema);
        try {
            HotTable table = logOf(changes);
            Changelog.read(table, Math.max(changes.from(), reached), changes.to(), change -> {
                add(projection, versioning.replacedBy(change), (byte) 0);
                Version after = change.after();
                if (eventTimeId != null && !after.tombstone()) {
                    add(
                            projection,
                            new PastVersion(after.values(), versioning.beginning(after.values(), 0), null, 0),
                            CURRENT);
                }
            });
            ReadPlan rows = stretch.rows();
            if (rows != null) {
                long endMicros = requireNonNull(stretch.endMicros());
                try (Stream<RowChange> last = context.rows().of(rows, checkCancelled)) {
                    last.forEach(row ->
                            add(projection, versioning.ended(row.values(), row.timeMicros(), endMicros), (byte) 0));
                }
            }
        } catch (LogLostException e) {
            // Copying the table again is for its user to decide: its present rows may be whole.
            if (stretch.endMicros() != null) {
                lost.accept(changes.generation().id());
            }
            throw e;
        }
    }

    private HotTable logOf(ReadPlan.Tail changes) {
        Generation generation = changes.generation();
        if (!context.hot().generations().contains(generation.id())
                || context.hot().table(generation).endOffset() < changes.to().offset()) {
            throw new LogLostException("the hot tier no longer has all of generation " + generation.id());
        }
        return context.hot().table(generation);
    }

    private void add(Projection projection, @Nullable PastVersion version, byte flags) {
        checkCancelled.run();
        if (version == null) {
            return;
        }
        @Nullable Object[] own = new Object[VersionSchema.FIRST_COLUMN + version.values().length];
        own[VersionSchema.VALID_FROM] = version.fromMicros();
        own[VersionSchema.VALID_TO] = version.toMicros();
        System.arraycopy(version.values(), 0, own, VersionSchema.FIRST_COLUMN, version.values().length);
        @Nullable Object[] row = projection.apply(own);
        sorter.add(
                Key.of(schema, row).bytes(),
                flags == CURRENT
                        ? new byte[] {CURRENT}
                        : codec.encode(flags, TimedRows.of(row, version.replacedMicros())));
    }

    @Override
    public void close() {
        sorter.close();
    }
}
