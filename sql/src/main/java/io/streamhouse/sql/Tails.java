package io.streamhouse.sql;

import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.storage.hot.HotStore;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tails that are kept warm, at most one for each generation. A table is dropped once no query uses it. */
final class Tails {
    private static final Logger LOG = LoggerFactory.getLogger(Tails.class);
    private static final int MAX_KEPT = 256;
    private static final long IDLE_NANOS = Duration.ofMinutes(5).toNanos();

    /** Starting afresh costs a new table, so it waits until the lake has passed this many offsets. */
    private static final long PASSED_OFFSETS_KEPT = 50_000;

    private final Database database;
    private final HotStore hot;
    private final Map<Long, Entry> kept = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Entry> retired = new ArrayList<>();
    private long tables;

    Tails(Database database, HotStore hot) {
        this.database = database;
        this.hot = hot;
    }

    /** A table that holds the whole tail, which stays until the resources are closed. */
    TailTable load(ReadPlan.Tail tail, Resources resources, Cancellation cancellation) throws SQLException {
        while (true) {
            Entry entry = acquire(tail);
            resources.add(() -> release(entry));
            if (entry.table.extend(hot, tail.to(), cancellation)) {
                return entry.table;
            }
        }
    }

    /** Tells that the lake has reached this offset, for a query that needs no tail. */
    synchronized void passed(long generation, long offset) {
        Entry entry = kept.get(generation);
        if (entry != null && entry.table.end() < offset) {
            retire(generation);
        }
    }

    /** Drops the tables that are no longer worth their space; under pressure, all that are not in use. */
    void sweep(boolean pressed) {
        List<Entry> unused;
        synchronized (this) {
            long now = System.nanoTime();
            for (Entry entry : List.copyOf(kept.values())) {
                boolean idle = pressed || now - entry.usedNanos > IDLE_NANOS || kept.size() > MAX_KEPT;
                if (entry.table.isBroken() || (idle && entry.users == 0)) {
                    retire(entry.generation);
                }
            }
            unused = retired.stream().filter(entry -> entry.users == 0).toList();
            retired.removeAll(unused);
        }
        for (Entry entry : unused) {
            try {
                entry.table.drop();
            } catch (SQLException e) {
                LOG.warn("Could not drop a tail of generation {}", entry.generation, e);
            }
        }
    }

    private synchronized Entry acquire(ReadPlan.Tail tail) {
        long generation = tail.generation().id();
        Entry entry = kept.get(generation);
        if (entry == null || !serves(entry, tail)) {
            retire(generation);
            entry = new Entry(generation, new TailTable(database, tail.generation(), "tail" + tables++, tail.from()));
            kept.put(generation, entry);
        }
        entry.users++;
        return entry;
    }

    private static boolean serves(Entry entry, ReadPlan.Tail tail) {
        long passed = tail.from() - entry.table.start();
        long needed = tail.to().offset() - tail.from();
        return !entry.table.isBroken()
                && entry.table.holds(tail.generation())
                && passed >= 0
                && tail.from() <= entry.table.end()
                && passed <= Math.max(PASSED_OFFSETS_KEPT, needed);
    }

    private void retire(long generation) {
        Entry entry = kept.remove(generation);
        if (entry != null) {
            retired.add(entry);
        }
    }

    private synchronized void release(Entry entry) {
        entry.users--;
        entry.usedNanos = System.nanoTime();
    }

    private static final class Entry {
        final long generation;
        final TailTable table;
        int users;
        long usedNanos = System.nanoTime();

        Entry(long generation, TailTable table) {
            this.generation = generation;
            this.table = table;
        }
    }
}
