package io.streamhouse.sql;

import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.hot.HotStore;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tails that are kept warm, at most two for each generation: its changes, and the versions that they replaced. A table is dropped once no query uses it. */
final class Tails {
    private static final Logger LOG = LoggerFactory.getLogger(Tails.class);
    private static final int MAX_KEPT = 256;
    private static final long IDLE_NANOS = Duration.ofMinutes(5).toNanos();

    /** Starting afresh costs a new table, so it waits until the lake has passed this many offsets. */
    private static final long PASSED_OFFSETS_KEPT = 50_000;

    private final Database database;
    private final HotStore hot;
    private final Map<Slot, Entry> kept = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Entry> retired = new ArrayList<>();
    private long tables;

    Tails(Database database, HotStore hot) {
        this.database = database;
        this.hot = hot;
    }

    /** A table that holds the whole tail, which stays until the resources are closed. With a versioning it has the replaced versions. */
    TailTable load(ReadPlan.Tail tail, @Nullable Versioning versioning, Resources resources, Cancellation cancellation)
            throws SQLException {
        while (true) {
            Entry entry = acquire(tail, versioning);
            resources.add(() -> release(entry));
            if (entry.table.extend(hot, tail.to(), cancellation)) {
                return entry.table;
            }
        }
    }

    /** Tells that the lake has reached this offset, for a query that needs no tail. */
    synchronized void passed(long generation, long offset) {
        Slot slot = new Slot(generation, false);
        Entry entry = kept.get(slot);
        if (entry != null && entry.table.end() < offset) {
            retire(slot);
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
                    retire(entry.slot);
                }
            }
            unused = retired.stream().filter(entry -> entry.users == 0).toList();
            retired.removeAll(unused);
        }
        for (Entry entry : unused) {
            try {
                entry.table.drop();
            } catch (SQLException e) {
                LOG.warn("Could not drop a tail of generation {}", entry.slot.generation(), e);
            }
        }
    }

    private synchronized Entry acquire(ReadPlan.Tail tail, @Nullable Versioning versioning) {
        Slot slot = new Slot(tail.generation().id(), versioning != null);
        Entry entry = kept.get(slot);
        if (entry == null || !entry.table.holds(tail.generation(), versioning) || !serves(entry, tail)) {
            retire(slot);
            entry = new Entry(
                    slot, new TailTable(database, tail.generation(), versioning, "tail" + tables++, tail.from()));
            kept.put(slot, entry);
        }
        entry.users++;
        return entry;
    }

    private static boolean serves(Entry entry, ReadPlan.Tail tail) {
        long passed = tail.from() - entry.table.start();
        long needed = tail.to().offset() - tail.from();
        return !entry.table.isBroken()
                && passed >= 0
                && tail.from() <= entry.table.end()
                && passed <= Math.max(PASSED_OFFSETS_KEPT, needed);
    }

    private void retire(Slot slot) {
        Entry entry = kept.remove(slot);
        if (entry != null) {
            retired.add(entry);
        }
    }

    private synchronized void release(Entry entry) {
        entry.users--;
        entry.usedNanos = System.nanoTime();
    }

    private record Slot(long generation, boolean replaced) {}

    private static final class Entry {
        final Slot slot;
        final TailTable table;
        int users;
        long usedNanos = System.nanoTime();

        Entry(Slot slot, TailTable table) {
            this.slot = slot;
            this.table = table;
        }
    }
}
