package io.streamhouse.server.reflexes;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.followers.Follower;
import io.streamhouse.server.tables.Outage;
import io.streamhouse.sql.RowCondition;
import io.streamhouse.sql.RowCondition.Outcome;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a reflex: reads a batch, judges it, stores what fired, and only then delivers that. */
final class ReflexRun {
    /** Past this it reads no further until some are delivered. */
    private static final int MOST_WAITING = 100_000;

    /** What fires nothing is not stored at once, since reading it again gives the same state. */
    private static final long BUSY_COMMIT_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long IDLE_COMMIT_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Reflex reflex;
    private final ReflexStore store;
    private final @Nullable RowCondition condition;
    private final Delivery delivery;
    private final Follower follower;
    private final Trigger trigger;
    private long committedNanos = System.nanoTime();
    private boolean changed;

    ReflexRun(
            Reflex reflex, ReflexStore store, @Nullable RowCondition condition, Delivery delivery, Follower follower) {
        this.reflex = reflex;
        this.store = store;
        this.condition = condition;
        this.delivery = delivery;
        this.follower = follower;
        trigger = new Trigger(reflex, store);
    }

    void run() throws InterruptedException {
        if (store.position() == null) {
            store.reach(reflex.start());
            trigger.begin(reflex.start().micros());
            commit();
        }
        trigger.advance(position().completeMicros());
        if (store.waiting() > 0) {
            follower.requireStillAllowed(position());
        }
        follower.report(store.counts(), position(), null);
        while (!Thread.currentThread().isInterrupted()) {
            long waitMillis = Math.min(deliver(), Follower.LONGEST_WAIT_MILLIS);
            follower.report(store.counts(), position(), delivery.error());
            if (store.waiting() >= MOST_WAITING) {
                Thread.sleep(waitMillis);
                follower.requireStillAllowed(position());
            } else {
                long wakeMillis = trigger.wakeMicros() / 1_000 - position().completeMicros() / 1_000;
                read(Math.max(0, Math.min(waitMillis, wakeMillis)));
            }
        }
    }

    private long deliver() throws InterruptedException {
        long settled = store.settled();
        long waitMillis = store.waiting() == 0 ? 0 : delivery.deliver(store);
        if (store.settled() != settled) {
            commit();
        }
        return store.waiting() == 0 ? Long.MAX_VALUE : waitMillis;
    }

    private void read(long waitMillis) throws InterruptedException {
        FeedBatch batch = follower.read(position(), this::remaining, waitMillis);
        List<Column> given = remaining(follower.table().schema());
        List<@Nullable Object[]> rows = batch.changes().stream()
                .map(change -> spread(given, change.row()))
                .toList();
        List<Outcome> outcomes = condition == null || rows.isEmpty()
                ? Collections.nCopies(rows.size(), Outcome.TRUE)
                : condition.test(rows);
        if (trigger.waits()) {
            List<Outage> blind = follower.blindSpells(position(), batch);
            trigger.pauseDuring(blind);
            changed |= !blind.isEmpty();
        }
        long fired = store.count(ReflexStore.FIRED);
        for (int index = 0; index < rows.size(); index++) {
            Change change = batch.changes().get(index);
            if (change.kind() == Change.Kind.UPDATE) {
                trigger.move(change.micros(), spread(given, requireNonNull(change.before())), rows.get(index));
            }
            if (change.kind() == Change.Kind.DELETE) {
                trigger.delete(change.micros(), rows.get(index));
            } else if (outcomes.get(index) == Outcome.FAILED) {
                store.count(ReflexStore.FAILED_ROWS, 1);
            } else {
                trigger.see(change.micros(), rows.get(index), outcomes.get(index) == Outcome.TRUE);
            }
        }
        trigger.advance(batch.position().completeMicros());
        changed |= !rows.isEmpty()
                || batch.position().missedEntries() != position().missedEntries()
                || batch.position().generation() != position().generation();
        store.reach(batch.position());
        if (store.count(ReflexStore.FIRED) != fired
                || System.nanoTime() - committedNanos > (changed ? BUSY_COMMIT_NANOS : IDLE_COMMIT_NANOS)) {
            commit();
        }
    }

    /** A column that is only passed on may be dropped at the source, and is NULL from then on. */
    private List<Column> remaining(TableSchema schema) {
        return IntStream.range(0, reflex.columns().size())
                .filter(index -> index < reflex.conditionColumns()
                        || reflex.partition().contains(index)
                        || schema.columns().stream()
                                .anyMatch(present -> present.id()
                                                == reflex.columns().get(index).id()
                                        || isRetyped(reflex.columns().get(index), present)))
                .mapToObj(reflex.columns()::get)
                .toList();
    }

    /** A copy gives a column of another type another id. */
    private static boolean isRetyped(Column read, Column present) {
        return present.name().equals(read.name()) && !present.type().equals(read.type());
    }

    private @Nullable Object[] spread(List<Column> given, @Nullable Object[] row) {
        return given.size() == reflex.columns().size()
                ? row
                : reflex.columns().stream()
                        .map(column -> given.contains(column) ? row[given.indexOf(column)] : null)
                        .toArray();
    }

    private FeedPosition position() {
        return requireNonNull(store.position());
    }

    private void commit() {
        store.commit();
        committedNanos = System.nanoTime();
        changed = false;
    }
}
