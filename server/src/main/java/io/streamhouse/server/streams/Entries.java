package io.streamhouse.server.streams;

import static java.util.Objects.requireNonNull;

import io.streamhouse.sql.write.EntryRows;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a stream's entries by their numbers: the newest in memory, and the others among the hot tier's rows, which outlast
 * its log.
 */
final class Entries {
    private static final int MOST_RECENT = 4096;
    private static final long MOST_RECENT_BYTES = 512 << 10;
    private static final int PROBES = 6;
    private static final int MOST_LOOKUPS = 1024;
    private static final long LOOKUP_BYTES = 1 << 20;

    private final HotTable table;
    private final Runnable flush;
    private final int numberColumn;
    private final List<Entry> recent = new ArrayList<>();
    private long recentBytes;

    /** Where the last read ended, which is where the next most likely starts. It has no row. */
    private @Nullable Entry lastRead;

    /** Takes what makes the entries that have been added readable in the table. */
    Entries(HotTable table, Runnable flush) {
        this.table = table;
        this.flush = flush;
        numberColumn = table.schema().key().get(0);
    }

    void add(Entry entry) {
        recent.add(entry);
        recentBytes += EntryRows.size(entry.row());
        while (recent.size() > MOST_RECENT || recentBytes > MOST_RECENT_BYTES) {
            List<Entry> older = recent.subList(0, (recent.size() + 1) / 2);
            older.forEach(each -> recentBytes -= EntryRows.size(each.row()));
            older.clear();
        }
    }

    /** A row that has only the key of the entry with that number. */
    @Nullable
    Object[] key(long number) {
        @Nullable Object[] row = new Object[table.schema().columns().size()];
        row[numberColumn] = number;
        return row;
    }

    /** The first number of the range whose entry meets the condition, or its end. Every later entry must meet it too. */
    long seek(long from, long to, Predicate<Entry> condition) {
        long low = from;
        long high = to;
        for (Entry known : Arrays.asList(lastRead, recent.isEmpty() ? null : recent.get(0))) {
            if (known != null && known.number() >= low && known.number() < high) {
                boolean met = condition.test(known);
                high = met ? known.number() : high;
                low = met ? low : known.number() + 1;
            }
        }
        for (int probes = 1; low < high; probes = PROBES) {
            long start = low;
            long width = high - low;
            int count = (int) Math.min(probes, width);
            for (Entry probe : get(LongStream.range(0, count)
                    .map(at -> start + width * at / count)
                    .toArray())) {
                if (condition.test(probe)) {
                    high = probe.number();
                    break;
                }
                low = probe.number() + 1;
            }
        }
        return low;
    }

    /** Gives so many entries from a number on, going up or down by the step, until one is not taken. */
    void read(long start, int step, long count, Predicate<Entry> take) {
        long size = PROBES;
        for (long done = 0; done < count; ) {
            long[] numbers = LongStream.range(done, Math.min(count, done + size))
                    .map(at -> start + at * step)
                    .toArray();
            long bytes = 0;
            for (Entry entry : get(numbers)) {
                if (!take.test(entry)) {
                    return;
                }
                bytes += EntryRows.size(entry.row());
                lastRead = new Entry(entry.number(), entry.id(), entry.timeMicros(), new Object[0]);
            }
            done += numbers.length;
            // How large entries are is only known from those before them.
            size = Math.max(1, Math.min(Math.min(16 * size, MOST_LOOKUPS), numbers.length * LOOKUP_BYTES / bytes));
        }
    }

    /** The entries must be in the stream. */
    List<Entry> get(long... numbers) {
        long firstRecent = recent.isEmpty() ? Long.MAX_VALUE : recent.get(0).number();
        List<@Nullable Object[]> keys = new ArrayList<>();
        Arrays.stream(numbers).filter(number -> number < firstRecent).forEach(number -> keys.add(key(number)));
        List<@Nullable Version> stored = List.of();
        if (!keys.isEmpty()) {
            flush.run();
            stored = table.lookupAll(keys);
        }
        List<Entry> entries = new ArrayList<>();
        int next = 0;
        for (long number : numbers) {
            entries.add(
                    number < firstRecent
                            ? entry(number, stored.get(next++))
                            : recent.get((int) (number - firstRecent)));
        }
        return entries;
    }

    private Entry entry(long number, @Nullable Version stored) {
        if (stored == null || stored.tombstone()) {
            throw new IllegalStateException("the hot tier lacks entry " + number + " of a stream");
        }
        StreamId id = StreamId.parse((String) requireNonNull(stored.values()[numberColumn + 1]));
        return new Entry(number, id, stored.timeMicros(), stored.values());
    }
}
