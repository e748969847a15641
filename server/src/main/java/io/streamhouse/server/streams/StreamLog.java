package io.streamhouse.server.streams;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.StreamRules;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotTable;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One stream, in the hands of its schema's writer. What is done here becomes durable with the writer's next cut, or is
 * forgotten together with this object. A refusal comes before any change.
 */
public final class StreamLog {
    private static final int FORMAT = 1;
    private static final String HEAD = "head";

    /** The entries are those numbered from {@code first} up to, but without, {@code end}. */
    public record Head(int format, long first, long end, StreamId lastId) {
        /** As it is at the latest cut. */
        public static Head of(Catalog catalog, Table stream) {
            return read(stream.name(), new StreamNotes(prefix -> catalog.notes().of(stream.id(), prefix)));
        }

        private static Head read(TableName stream, StreamNotes notes) {
            Head head = notes.read(HEAD, Head.class).stream().findAny().orElse(new Head(FORMAT, 1, 1, StreamId.ZERO));
            if (head.format() > FORMAT) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        stream + " is stored in format " + head.format() + ", and this build reads up to " + FORMAT,
                        "Run the newer Streamhouse that wrote it.");
            }
            return head;
        }
    }

    /** The id that an entry got, or if it is a duplicate, that of the first with its key. */
    public record Appended(StreamId id, boolean duplicate) {}

    /** The transaction that changes belong to. */
    public interface Commit {
        /** Begins it, if need be. */
        Stamp stamp();

        long nowMicros();
    }

    private final NativeTable table;
    private final StreamRules rules;
    private final TableWriter writer;
    private final StreamNotes notes;
    private final Commit commit;
    private final Entries entries;
    private final @Nullable DedupWindow window;
    private @Nullable Groups groups;
    private long first;
    private long end;
    private StreamId lastId;

    /** No entry is older. */
    private long oldestMicros;

    StreamLog(NativeTable table, HotTable stored, TableWriter writer, StreamNotes notes, Commit commit) {
        this.table = table;
        this.writer = writer;
        this.notes = notes;
        this.commit = commit;
        rules = requireNonNull(table.stream());
        entries = new Entries(stored, writer::flush);
        Head head = Head.read(table.name(), notes);
        first = head.first();
        end = head.end();
        lastId = head.lastId();
        window = rules.dedup() == null ? null : new DedupWindow(table, rules.dedup(), notes);
    }

    public NativeTable table() {
        return table;
    }

    /** The number of the oldest entry, or {@link #end} without any. */
    public long first() {
        return first;
    }

    /** The number that the next entry will have. */
    public long end() {
        return end;
    }

    public long length() {
        return end - first;
    }

    /** The highest id so far, even if its entry has been trimmed. */
    public StreamId lastId() {
        return lastId;
    }

    public long nowMillis() {
        return TimeUnit.MICROSECONDS.toMillis(commit.nowMicros());
    }

    /** Refuses unless so many more entries can be appended. */
    public void requireRoom(long count) {
        if (lastId.millis() == -1 && Long.compareUnsigned(-1 - lastId.sequence(), count) < 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    table.name() + " has used its last possible id",
                    "Append to another stream.");
        }
        if (window != null) {
            window.requireRoom(count);
        }
    }

    /** Appends a row, which it takes over, under an id after {@link #lastId}, or with null under a generated one. */
    public Appended append(@Nullable Object[] row, @Nullable StreamId given) {
        DedupWindow.Digest digest = window == null ? null : window.digest(row);
        StreamId earlier = window == null || digest == null ? null : window.find(digest);
        if (earlier != null) {
            return new Appended(earlier, true);
        }
        requireRoom(1);
        Stamp stamp = commit.stamp();
        StreamId now = new StreamId(TimeUnit.MICROSECONDS.toMillis(stamp.timeMicros()), 0);
        lastId = given != null ? given : now.isAfter(lastId) ? now : lastId.next();
        int numberColumn = table.schema().key().get(0);
        row[numberColumn] = end;
        row[numberColumn + 1] = lastId.toString();
        Entry entry = new Entry(end++, lastId, stamp.timeMicros(), row);
        writer.insert(row, stamp);
        entries.add(entry);
        if (window != null && digest != null) {
            window.remember(digest, entry);
        }
        trimToLimit();
        noteHead();
        return new Appended(lastId, false);
    }

    /** Removes the entries before that number, and returns how many. */
    public long trimBefore(long number) {
        long before = first;
        for (; first < Math.min(number, end); first++) {
            writer.delete(entries.key(first), commit.stamp());
        }
        if (first > before) {
            noteHead();
        }
        return first - before;
    }

    private void trimToLimit() {
        if (rules.maxLength() != null) {
            trimBefore(end - rules.maxLength());
        }
    }

    /** Applies what the stream's options say of the passing of time. */
    void age() {
        long now = commit.nowMicros();
        if (window != null) {
            window.expire(now);
        }
        trimToLimit();
        long kept = rules.retention() == null
                ? 0
                : now - TimeUnit.MILLISECONDS.toMicros(rules.retention().toMillis());
        if (oldestMicros < kept && first < end) {
            trimBefore(entries.seek(first, end, entry -> entry.timeMicros() >= kept));
            oldestMicros = first < end ? entry(first).timeMicros() : kept;
        }
    }

    private void noteHead() {
        notes.put(HEAD, new Head(FORMAT, first, end, lastId));
    }

    /** The number of the first entry whose id is higher, or {@link #end}. */
    public long after(StreamId id) {
        if (!lastId.isAfter(id)) {
            return end;
        }
        return id.equals(StreamId.ZERO)
                ? first
                : entries.seek(first, end, entry -> entry.id().isAfter(id));
    }

    /** The number of the first entry whose id is no lower, or {@link #end}. */
    public long from(StreamId id) {
        return id.equals(StreamId.ZERO) ? first : after(id.previous());
    }

    /** It must be in the stream. */
    public Entry entry(long number) {
        return entries.get(number).get(0);
    }

    /** Gives at most {@code count} entries of a range of numbers, from its start or its end, until one is not taken. */
    public void read(long from, long to, boolean backwards, long count, Predicate<Entry> take) {
        entries.read(backwards ? to - 1 : from, backwards ? -1 : 1, Math.min(count, to - from), take);
    }

    public Groups groups() {
        if (groups == null) {
            groups = new Groups(notes);
        }
        return groups;
    }

    StreamNotes notes() {
        return notes;
    }
}
