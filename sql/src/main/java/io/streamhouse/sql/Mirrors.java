package io.streamhouse.sql;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.storage.hot.HotStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses the tables that have a {@link Mirror}: those that are scanned again and again, while there is room. A scan of one pays
 * for neither deleted rows nor a tail. Nothing is done for a table that nobody queries. Safe to share between threads.
 */
final class Mirrors {
    static final Logger LOG = LoggerFactory.getLogger(Mirrors.class);

    private static final int SCANS_WORTH_A_LOAD = 3;
    private static final Duration SCANS_COUNTED = Duration.ofSeconds(30);
    private static final Duration IDLE = Duration.ofMinutes(5);
    private static final int MOST_KEPT = 64;
    private static final long MOST_ROWS = 20_000_000;
    private static final long MOST_CHANGED_ROWS = 500_000;

    /** A query brings a mirror this many offsets on by itself. Further behind, it reads the lake while the mirror catches up. */
    private static final long OFFSETS_A_QUERY_APPLIES = 10_000;

    /** Reads a table as it is now, with files that stay until the resources are closed. */
    interface Source {
        Relation.Scan scan(Resources resources) throws IOException, SQLException;
    }

    private final Database database;
    private final HotStore hot;
    private final Path directory;
    private final long mostBytes;
    private final ExecutorService loader = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(null, task, "sql-mirrors", SqlService.STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    });
    private final Cache<Long, Integer> scans = counts(SCANS_COUNTED);
    private final Cache<Long, Integer> failures = counts(IDLE);
    private final Map<Long, Entry> kept = new LinkedHashMap<>();
    private final List<Entry> retired = new ArrayList<>();
    private final Object sweeping = new Object();
    private long made;

    Mirrors(Database database, HotStore hot, Path directory, long mostBytes) {
        this.database = database;
        this.hot = hot;
        this.directory = directory;
        this.mostBytes = mostBytes;
    }

    private static Cache<Long, Integer> counts(Duration kept) {
        return Caffeine.newBuilder()
                .expireAfterWrite(kept)
                .executor(Runnable::run)
                .build();
    }

    /** The mirror that can quickly reach the plan's cut, if there is one. It stays until the resources are closed. */
    synchronized @Nullable Mirror find(ReadPlan plan, Source source, Resources resources) throws SQLException {
        ReadPlan.Tail tail = plan.tail();
        if (tail == null || mostBytes == 0 || loader.isShutdown()) {
            return null;
        }
        long id = plan.table().id();
        Entry known = kept.get(id);
        if (known != null && tail.generation().id() < known.mirror.generation().id()) {
            return null;
        }
        if (known != null
                && (!known.mirror.generation().equals(tail.generation()) || known.mirror.isWorn(MOST_CHANGED_ROWS))) {
            retired.add(kept.remove(id));
            known = null;
        }
        if (known == null) {
            consider(plan, tail, source);
            return null;
        }
        Entry entry = known;
        entry.usedNanos = System.nanoTime();
        long behind = tail.to().offset() - entry.mirror.offset();
        if (behind < 0 || entry.busy) {
            return null;
        }
        if (behind > OFFSETS_A_QUERY_APPLIES) {
            inBackground(entry, () -> entry.mirror.advance(tail.to()));
            return null;
        }
        entry.users++;
        resources.add(() -> release(entry));
        return entry.mirror;
    }

    private void consider(ReadPlan plan, ReadPlan.Tail tail, Source source) throws SQLException {
        long id = plan.table().id();
        LakeSnapshot lake = plan.lake();
        // Before its first lake commit a table is all tail, and of unknown size.
        if (scans.asMap().merge(id, 1, Integer::sum) < SCANS_WORTH_A_LOAD
                || lake == null
                || failures.getIfPresent(id) != null
                || kept.size() >= MOST_KEPT
                || lake.rows() + tail.to().offset() - tail.from() > MOST_ROWS) {
            return;
        }
        // DuckDB's encodings are lighter than Parquet's, and take more room.
        long expectedBytes = 3 * lake.bytes();
        if (usedBytes() + expectedBytes <= mostBytes) {
            scans.invalidate(id);
            Entry entry = new Entry(
                    id, expectedBytes, new Mirror(tail.generation(), hot, database.connect(), directory, made++));
            kept.put(id, entry);
            inBackground(entry, () -> load(entry, source));
        }
    }

    private void load(Entry entry, Source source) {
        try (Resources resources = new Resources()) {
            Relation.Scan scan = source.scan(resources);
            if (requireNonNull(scan.plan().tail()).generation().equals(entry.mirror.generation())) {
                entry.mirror.load(scan);
                return;
            }
        } catch (IOException | SQLException | RuntimeException e) {
            LOG.info("Table {} gets no mirror: {}", entry.tableId, e.toString());
            failures.put(entry.tableId, 1);
        }
        retire(entry);
    }

    private void inBackground(Entry entry, Runnable work) {
        entry.users++;
        entry.busy = true;
        loader.execute(() -> {
            try {
                if (!loader.isShutdown()) {
                    work.run();
                }
            } finally {
                finish(entry);
            }
        });
    }

    /** Drops those that are worn, idle or over the limit; under pressure, all. One that is in use goes with a later sweep. */
    void sweep(boolean pressed) {
        // Or this could return while another sweep still has files to delete.
        synchronized (sweeping) {
            dropUnwanted(pressed);
        }
    }

    private void dropUnwanted(boolean pressed) {
        List<Entry> unused;
        synchronized (this) {
            for (Entry entry : List.copyOf(kept.values())) {
                boolean over = usedBytes() > mostBytes && entry.mirror.bytes() > entry.expectedBytes;
                if (over) {
                    failures.put(entry.tableId, 1);
                }
                if (pressed
                        || over
                        || entry.mirror.isWorn(MOST_CHANGED_ROWS)
                        || System.nanoTime() - entry.usedNanos > IDLE.toNanos()) {
                    retire(entry);
                }
            }
            unused = retired.stream().filter(entry -> entry.users == 0).toList();
            retired.removeAll(unused);
        }
        for (Entry entry : unused) {
            try {
                entry.mirror.drop(database);
            } catch (SQLException | IOException e) {
                LOG.warn("Could not drop the mirror of table {}", entry.tableId, e);
            }
        }
    }

    /** Returns whether every load has ended, so that DuckDB can be closed. */
    boolean stop(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        do {
            synchronized (this) {
                loader.shutdown();
                retired.addAll(kept.values());
                kept.clear();
                retired.stream().filter(entry -> entry.busy).forEach(entry -> entry.mirror.interrupt());
            }
        } while (!loader.awaitTermination(20, TimeUnit.MILLISECONDS) && System.nanoTime() < deadline);
        sweep(true);
        return loader.isTerminated();
    }

    private long usedBytes() {
        return kept.values().stream()
                .mapToLong(entry -> entry.mirror.bytes() == 0 ? entry.expectedBytes : entry.mirror.bytes())
                .sum();
    }

    private synchronized void retire(Entry entry) {
        if (kept.remove(entry.tableId, entry)) {
            retired.add(entry);
        }
    }

    private synchronized void finish(Entry entry) {
        entry.busy = false;
        entry.users--;
    }

    private synchronized void release(Entry entry) {
        entry.users--;
    }

    private static final class Entry {
        final long tableId;
        final long expectedBytes;
        final Mirror mirror;
        int users;
        boolean busy;
        long usedNanos = System.nanoTime();

        Entry(long tableId, long expectedBytes, Mirror mirror) {
            this.tableId = tableId;
            this.expectedBytes = expectedBytes;
            this.mirror = mirror;
        }
    }
}
