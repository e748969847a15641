package io.streamhouse.tiering;

import io.streamhouse.storage.lake.Compaction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One compaction on its way through a compaction thread. Its table's owner plans it before, and commits it after. */
final class CompactionRun implements Chore {
    /** A larger one waits for a thread of its own, so that it never holds up the merging of small files. */
    private static final long SMALL_BYTES = 8L << 20;

    private final Compaction compaction;
    private final boolean cold;
    private final Lane lane;
    private final long plannedAt;
    private final BooleanSupplier awaited;
    private volatile boolean cancelled;
    private volatile boolean done;
    private volatile @Nullable Throwable failure;
    private @Nullable Thread runner;

    CompactionRun(Compaction compaction, boolean cold, long plannedAt, BooleanSupplier awaited) {
        this.compaction = compaction;
        this.cold = cold;
        this.lane = compaction.inputBytes() <= SMALL_BYTES ? Lane.SMALL_COMPACTIONS : Lane.LARGE_COMPACTIONS;
        this.plannedAt = plannedAt;
        this.awaited = awaited;
    }

    Compaction compaction() {
        return compaction;
    }

    boolean cold() {
        return cold;
    }

    long plannedAt() {
        return plannedAt;
    }

    /** Whether it has ended or will never start, so that the compaction may be committed or closed. */
    boolean done() {
        return done;
    }

    boolean cancelled() {
        return cancelled;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    synchronized void cancel() {
        cancelled = true;
        if (runner == null) {
            done = true;
        } else {
            runner.interrupt();
        }
    }

    @Override
    public Lane lane() {
        return lane;
    }

    @Override
    public Slot slot() {
        boolean first = cancelled || awaited.getAsBoolean();
        // The cold tier has an SLA, which comes before the budget.
        return Slot.at(plannedAt, first ? Long.MIN_VALUE : plannedAt, first || cold);
    }

    @Override
    public boolean run(boolean early) {
        if (start()) {
            try {
                compaction.run();
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                failure = e;
            } finally {
                end();
            }
        }
        return true;
    }

    private synchronized boolean start() {
        runner = cancelled ? null : Thread.currentThread();
        return !cancelled;
    }

    private synchronized void end() {
        runner = null;
        done = true;
        // An interrupt was meant for this compaction, not for the thread's next.
        Thread.interrupted();
    }
}
