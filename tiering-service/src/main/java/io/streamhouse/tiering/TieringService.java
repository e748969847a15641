package io.streamhouse.tiering;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.catalog.tiering.TieringWork;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.Lakes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves tables from the hot tier to the lake, each at the pace of its SLAs, and maintains them there. It has no state of
 * its own: where each table stands is in the table's last snapshot. Several services share the tables by lake id.
 */
public final class TieringService implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TieringService.class);
    private static final long MIN_POLL_MILLIS = 20;
    private static final long BUSY_POLL_MILLIS = 250;
    private static final long IDLE_POLL_MILLIS = 1_000;
    private static final long STOP_MILLIS = 10_000;

    private final TableOwner.Context context;
    private final Agenda agenda;
    private final int subtask;
    private final int parallelism;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Map<Long, TableOwner> owners = new ConcurrentHashMap<>();
    private final Map<Long, TablePoint> lastPoints = new HashMap<>();
    private final Set<Long> purges = new HashSet<>();
    private volatile @Nullable Throwable fatal;

    /** Serves the lake tables whose id is {@code subtask} modulo {@code parallelism}. */
    public TieringService(
            TieringCatalog catalog, HotStore hot, Lakes lakes, TieringSettings settings, int subtask, int parallelism) {
        if (subtask < 0 || subtask >= parallelism) {
            throw new IllegalArgumentException("no subtask " + subtask + " of " + parallelism);
        }
        this.agenda = new Agenda(settings);
        this.context =
                new TableOwner.Context(catalog, hot, lakes, lakes.warehouse().scratch(), settings, agenda);
        this.subtask = subtask;
        this.parallelism = parallelism;
    }

    /**
     * Works until it is closed or this thread is interrupted, and then returns with the interrupt still set. A failure
     * of a table, of storage or of the catalog does not end it. Call it once.
     */
    public void run() {
        List<Thread> threads = new ArrayList<>();
        threads.add(start("catalog", this::followCatalog));
        for (int writer = 0; writer < context.settings().writers(); writer++) {
            threads.add(start("writer-" + writer, () -> agenda.serve(Chore.Lane.WRITERS)));
        }
        threads.add(start("small-compactions", () -> agenda.serve(Chore.Lane.SMALL_COMPACTIONS)));
        threads.add(start("large-compactions", () -> agenda.serve(Chore.Lane.LARGE_COMPACTIONS)));
        boolean interrupted = false;
        try {
            stopped.await();
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (stop(threads) || interrupted) {
            Thread.currentThread().interrupt();
        }
        if (fatal != null) {
            throw new IllegalStateException("A thread of the tiering service failed", fatal);
        }
    }

    /** Makes {@link #run} return, without waiting for it. */
    @Override
    public void close() {
        stopped.countDown();
    }

    private Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, "tiering-" + subtask + "-" + name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((failed, failure) -> {
            fatal = failure;
            close();
        });
        thread.start();
        return thread;
    }

    /** Returns whether this thread was interrupted meanwhile. */
    private boolean stop(List<Thread> threads) {
        close();
        agenda.close();
        owners.values().forEach(TableOwner::release);
        threads.forEach(Thread::interrupt);
        boolean interrupted = false;
        long giveUpAt = agenda.now() + STOP_MILLIS;
        for (Thread thread : threads) {
            while (thread.isAlive() && agenda.now() < giveUpAt) {
                try {
                    thread.join(Math.max(1, giveUpAt - agenda.now()));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (threads.stream().anyMatch(Thread::isAlive)) {
            // Harmless to the next service: whichever of the two commits second is refused.
            LOG.warn("A thread of the tiering service is still waiting for storage or the catalog");
        } else {
            owners.values().forEach(TableOwner::closeTable);
        }
        return interrupted;
    }

    private void followCatalog() {
        Backoff backoff = new Backoff(IDLE_POLL_MILLIS);
        long urgency = Long.MIN_VALUE;
        long waitMillis = 0;
        try {
            while (!stopped.await(backoff.failing() ? backoff.notBefore() - agenda.now() : 0, TimeUnit.MILLISECONDS)) {
                try {
                    TieringWork work = context.catalog().awaitWork(urgency, waitMillis);
                    urgency = work.urgency();
                    waitMillis = distribute(work);
                    backoff.succeeded();
                } catch (RuntimeException e) {
                    if (!backoff.failing() && stopped.getCount() > 0) {
                        LOG.warn("Cannot reach the catalog; will try again", e);
                    }
                    backoff.failed(agenda.now(), 0);
                    waitMillis = 0;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how soon to ask again: often while tables change, since a commit is only as fresh as the last answer. */
    private long distribute(TieringWork work) {
        long now = agenda.now();
        long waitMillis = IDLE_POLL_MILLIS;
        owners.values().removeIf(TableOwner::over);
        Set<Long> assigned = new HashSet<>();
        for (TieringWork.Item item : work.tables()) {
            long id = item.lake().id();
            if (!isMine(id)) {
                continue;
            }
            assigned.add(id);
            Assignment assignment = new Assignment(item, now);
            TableOwner owner = owners.get(id);
            if (owner == null) {
                owner = new TableOwner(context, assignment);
                owners.put(id, owner);
                agenda.add(owner);
            }
            owner.assign(assignment);
            boolean moved = !item.point().equals(lastPoints.put(id, item.point()));
            long slaMillis = item.slas().warm().toMillis();
            waitMillis = Math.min(
                    waitMillis,
                    moved || item.flushTo() != null ? Math.min(BUSY_POLL_MILLIS, slaMillis / 20) : slaMillis / 5);
        }
        lastPoints.keySet().retainAll(assigned);
        owners.forEach((id, owner) -> {
            if (!assigned.contains(id)) {
                owner.release();
            }
        });
        purges.retainAll(work.retired().stream().map(LakeTarget::id).collect(Collectors.toSet()));
        for (LakeTarget retired : work.retired()) {
            if (isMine(retired.id()) && !owners.containsKey(retired.id()) && purges.add(retired.id())) {
                agenda.add(new Purge(context, retired));
            }
        }
        agenda.wake();
        // A table that is being given up may be wanted again, or be waiting to be purged.
        return owners.values().stream().anyMatch(TableOwner::released)
                ? MIN_POLL_MILLIS * 5
                : Math.max(MIN_POLL_MILLIS, waitMillis);
    }

    private boolean isMine(long lakeId) {
        return Math.floorMod(lakeId, parallelism) == subtask;
    }
}
