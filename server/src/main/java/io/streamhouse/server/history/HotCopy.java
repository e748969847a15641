package io.streamhouse.server.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.history.Lineage;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Erasures;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.row.Version;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves a table's rows to a new hot table, with their commit times, less some keys. Fluss cannot take a key out of a log or a snapshot,
 * but it can drop a table. The source's writer is stopped only while the last few changes are carried over.
 */
final class HotCopy {
    private static final int MOST_ROUNDS = 10;
    private static final long FEW_OFFSETS = 10_000;

    private final Catalog catalog;
    private final TableRows storage;
    private final ReadPlan plan;
    private final Predicate<@Nullable Object[]> erased;
    private final Runnable checkCancelled;
    private final Generation old;
    private TablePoint copied;
    private boolean tookRows;

    /** The plan is of all tiers as one. */
    HotCopy(Catalog catalog, TableRows storage, ReadPlan plan, ErasedKeys keys, Runnable checkCancelled) {
        this.catalog = catalog;
        this.storage = storage;
        this.plan = plan;
        this.erased = keys.in(plan.schema(), Lineage.NONE, plan.schema());
        this.checkCancelled = checkCancelled;
        this.old = requireNonNull(plan.tail()).generation();
        this.copied = requireNonNull(plan.tail()).to();
    }

    void run() {
        Generation next = catalog.erasures().newGeneration(plan.schema());
        storage.hot().create(next);
        long end;
        try {
            end = fill(next);
        } catch (StreamhouseException refusal) {
            storage.hot().drop(next.id());
            throw refusal;
        }
        catalog.erasures().replaceGeneration(plan.table(), copied, next, end, tookRows);
    }

    /** Returns the offset at which it has the rows of the source's latest cut, with the writer held. */
    private long fill(Generation next) {
        Table table = plan.table();
        boolean fed = !catalog.store().image().sourceOf(table).isNative();
        HotWriter writer = storage.hot().table(next).writer();
        long position = requireNonNull(plan.tail()).position();
        try (Stream<RowChange> rows = storage.of(plan, checkCancelled)) {
            rows.forEach(row -> {
                if (!erased.test(row.values())) {
                    writer.upsert(new Version(row.values(), position, row.timeMicros(), 0, false));
                } else if (fed) {
                    throw stillThere(table);
                } else {
                    tookRows = true;
                }
            });
        }
        for (int round = 0; round < MOST_ROUNDS && latest().offset() - copied.offset() > FEW_OFFSETS; round++) {
            catchUp(writer);
        }
        writer.flush();
        catalog.erasures().holdWriter(table.sourceId());
        catchUp(writer);
        return writer.flush();
    }

    private void catchUp(HotWriter writer) {
        TablePoint to = latest();
        Changelog.read(storage.hot().table(old), copied.offset(), to, change -> {
            checkCancelled.run();
            Version after = change.after();
            if (erased.test(after.values())) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "A key was written to " + plan.table().name() + " while it was being erased",
                        "Nothing was erased. Stop what writes it, and run the statement again.");
            }
            writer.upsert(after);
            if (after.tombstone()) {
                writer.delete(after.values());
            }
        });
        copied = to;
    }

    private TablePoint latest() {
        TablePoint point = catalog.store()
                .image()
                .cut(plan.table().sourceId())
                .cut()
                .tables()
                .get(plan.table().id());
        if (point == null || point.generation() != copied.generation() || point.revision() != copied.revision()) {
            throw Erasures.overtaken(plan.table());
        }
        return point;
    }

    private static StreamhouseException stillThere(Table table) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "The source of " + table.name() + " still has a row with a key that is to be erased",
                "Nothing was erased. Delete the row in the source first, or the replica would differ from it.");
    }
}
