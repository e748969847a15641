package io.streamhouse.server.history;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Erasures;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.RowChange;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes keys out of every tier and file. Logs, old snapshots, statistics and indexes all hold values, so nothing is mended in place:
 * the table's hot table, lake table and volumes are each copied without the keys, and the old ones deleted whole.
 */
public final class Eraser {
    private static final long CHECK_MILLIS = 100;
    private static final int MOST_TRIES = 5;

    private final Catalog catalog;
    private final TableRows storage;
    private final Consumer<LakeTarget> forget;
    private final Semaphore turn = new Semaphore(1, true);

    /** {@code forget} rids this process of its copies of a deleted lake table's files. */
    public Eraser(Catalog catalog, TableRows storage, Consumer<LakeTarget> forget) {
        this.catalog = catalog;
        this.storage = storage;
        this.forget = forget;
    }

    /**
     * Returns once no file has the keys. After a failure the table is whole, and running it again finishes the work.
     *
     * @param keys each the values of the key's columns, as a query gives them
     */
    public void erase(Principal principal, Table table, List<@Nullable Object[]> keys, Runnable checkCancelled) {
        await(turn::tryAcquire, checkCancelled);
        try {
            requireTiering();
            Map<Long, LakeRecord> lakes = new HashMap<>(image().lakes());
            ErasedKeys erased = new ErasedKeys(keys);
            ReadPlan plan;
            try (QueryPlan pinned = catalog.reads()
                    .plan(
                            Session.of(principal),
                            List.of(new TableReference(
                                    table.name().schema(), table.name().table())))) {
                plan = pinned.tables().get(0);
                if (plan.table().id() != table.id()
                        || !Objects.equals(plan.table().generation(), table.generation())) {
                    throw Erasures.overtaken(table);
                }
                new HotCopy(catalog, storage, plan, erased, checkCancelled).run();
            }
            // History takes in the old changelog first, so that the keys cannot come back from there.
            catalog.syncs().flushCold(table, checkCancelled);
            Generation replaced = requireNonNull(table.generation());
            await(() -> !image().generationsInUse().contains(replaced.id()), checkCancelled);
            lakes.putAll(image().lakes());
            for (Timeline.Volume volume : image().timeline(table.id()).volumes()) {
                replace(table, plan.schema(), volume, erased, checkCancelled);
            }
            catalog.erasures().release();
            awaitDeletion(table, replaced, checkCancelled);
            lakes.keySet().removeAll(image().lakes().keySet());
            lakes.values().forEach(lake -> forget.accept(lake.target()));
        } finally {
            try {
                catalog.erasures().release();
            } finally {
                turn.release();
            }
        }
    }

    private void replace(
            Table table, TableSchema schema, Timeline.Volume volume, ErasedKeys keys, Runnable checkCancelled) {
        // A commit that was under way when history was told to stand still makes a second try necessary.
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            LakeRecord old = image().lakes().get(volume.lakeId());
            if (old == null || old.retired() || old.state() == null) {
                return;
            }
            LakeTarget copy = catalog.erasures().newVolume(table, old.target());
            LakeSnapshot snapshot = old.state().warm();
            Timeline timeline = image().timeline(table.id());
            Predicate<@Nullable Object[]> erased = keys.in(schema, timeline.lineage(), snapshot.schema());

            // Queries do not see a version that has expired, so nobody could name its key.
            long keptFrom = timeline.eventTimeId() != null
                    ? Long.MIN_VALUE
                    : timeline.keptFromMicros(
                            image().cut(table.sourceId()).cut().timeMicros());
            TableCut at = snapshot.cut();
            try (LakeTable lake = storage.lake().open(copy);
                    Stream<RowChange> rows = storage.of(old.target(), snapshot, checkCancelled)) {
                lake.commit(
                        null,
                        new TableCut(
                                at.sequence(), at.position(), at.timeMicros(), copy.id(), at.offset(), at.revision()),
                        snapshot.schema(),
                        rows.filter(row -> row.timeMicros() >= keptFrom && !erased.test(row.values()))
                                .iterator());
                if (catalog.erasures().replaceVolume(table, old.target(), copy, requireNonNull(lake.state()))) {
                    return;
                }
            }
        }
        throw Erasures.overtaken(table);
    }

    /** Also of what earlier statements left: a copy that was given up, or a generation that a TRUNCATE ended. */
    private void awaitDeletion(Table table, Generation replaced, Runnable checkCancelled) {
        Set<Long> retired = image().lakes().values().stream()
                .filter(LakeRecord::retired)
                .map(lake -> lake.target().id())
                .collect(Collectors.toSet());
        await(() -> Collections.disjoint(retired, image().lakes().keySet()), checkCancelled);
        storage.hot().drop(replaced.id());
        Set<Long> unused = new HashSet<>(storage.hot().generations());
        unused.removeAll(image().generationsInUse());
        // Whose they were is not known, but ids only grow.
        unused.removeIf(generation -> generation < table.id());
        await(() -> Collections.disjoint(unused, storage.hot().generations()), checkCancelled);
    }

    private void requireTiering() {
        if (image().globals().tieringPaused()) {
            throw new StreamhouseException(
                    ErrorCode.TIERING_PAUSED,
                    "Tiering is paused, so the lake cannot be rewritten",
                    "Run ALTER TIERING RESUME.");
        }
    }

    private void await(BooleanSupplier condition, Runnable checkCancelled) {
        while (!condition.getAsBoolean()) {
            checkCancelled.run();
            catalog.store().await(any -> false, CHECK_MILLIS);
        }
    }

    private Image image() {
        return catalog.store().image();
    }
}
