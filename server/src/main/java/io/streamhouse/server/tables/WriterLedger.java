package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.write.WriteBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * How far each named writer of a native schema is. It is the bookmark of the schema's cut, so it changes together with the
 * rows.
 *
 * @param writers the least recently active first
 * @param outages the schema's latest, oldest first
 */
record WriterLedger(int format, List<Entry> writers, List<Outage> outages) {
    static final int MOST_WRITERS = 256;
    static final int MOST_ENDED = 16;
    private static final int FORMAT = 1;

    /** Few, since all this is stored with each cut. */
    private static final int MOST_OUTAGES = 8;

    WriterLedger {
        outages = outages == null ? List.of() : List.copyOf(outages);
    }

    /** {@code firstMicros} is the time of the commit of its first batch. */
    record Entry(
            long tableId,
            String name,
            long epoch,
            long sequence,
            @Nullable String bookmark,
            @Nullable Long completeMicros,
            @Nullable Long firstMicros,
            boolean ended) {
        static Entry first(long tableId, String name) {
            return new Entry(tableId, name, 0, 0, null, null, null, false);
        }

        Entry opened() {
            return new Entry(tableId, name, epoch + 1, sequence, bookmark, completeMicros, firstMicros, false);
        }

        Entry after(WriteBatch batch, long commitMicros) {
            Long first = sequence == 0 ? Long.valueOf(commitMicros) : firstMicros;
            return new Entry(
                    tableId,
                    name,
                    epoch,
                    batch.sequence(),
                    batch.bookmark(),
                    batch.completeMicros(),
                    first,
                    batch.last());
        }

        private boolean is(long otherTable, String otherName) {
            return tableId == otherTable && name.equals(otherName);
        }
    }

    static WriterLedger read(@Nullable String bookmark) {
        WriterLedger ledger = bookmark == null
                ? new WriterLedger(FORMAT, List.of(), List.of())
                : Json.read(bookmark, WriterLedger.class);
        if (ledger.format > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The writers' progress is in format " + ledger.format + ", and this build reads up to " + FORMAT,
                    "Run the newer Streamhouse that wrote it.");
        }
        return ledger;
    }

    Optional<Entry> find(long tableId, String name) {
        return writers.stream().filter(each -> each.is(tableId, name)).findAny();
    }

    /** Forgets the writers of tables that are gone, and past the limits those that have been quiet for longest. */
    WriterLedger with(Entry entry, LongPredicate tableExists) {
        List<Entry> next = new ArrayList<>(writers);
        next.removeIf(each -> each.is(entry.tableId, entry.name) || !tableExists.test(each.tableId));
        List<Entry> ended = next.stream().filter(Entry::ended).toList();
        if (ended.size() >= MOST_ENDED || next.size() >= MOST_WRITERS) {
            next.remove(ended.isEmpty() ? next.get(0) : ended.get(0));
        }
        next.add(entry);
        return new WriterLedger(FORMAT, next, outages);
    }

    WriterLedger with(Outage outage) {
        List<Outage> next = new ArrayList<>(outages);
        next.add(outage);
        return new WriterLedger(FORMAT, writers, next.subList(Math.max(0, next.size() - MOST_OUTAGES), next.size()));
    }
}
