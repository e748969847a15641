package io.streamhouse.storage.lake;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A stable sort of byte strings by key that goes to disk past a memory bound. Fill it, then read it once. */
public final class SpillingSorter implements AutoCloseable {
    /** What an entry costs on the heap besides its bytes. */
    private static final int ENTRY_OVERHEAD_BYTES = 72;

    private static final int MAX_BUFFER_BYTES = 64 * 1024;
    private static final int MIN_BUFFER_BYTES = 1024;
    private static final Comparator<Entry> BY_KEY = (left, right) -> Arrays.compareUnsigned(left.key, right.key);

    /** One sorted thing. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are handed over, never shared or compared.
    public record Entry(byte[] key, byte[] value) {}

    private record Run(long start, int entries) {}

    private final Path scratch;
    private final long memoryBytes;
    private final List<Entry> held = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private long heldBytes;
    private @Nullable FileChannel spill;

    public SpillingSorter(Path scratch, long memoryBytes) {
        this.scratch = scratch;
        this.memoryBytes = memoryBytes;
    }

    public void add(byte[] key, byte[] value) {
        held.add(new Entry(key, value));
        heldBytes += (long) key.length + value.length + ENTRY_OVERHEAD_BYTES;
        if (heldBytes > memoryBytes) {
            spillHeld();
        }
    }

    /** Whether anything has gone to disk. */
    public boolean spilled() {
        return !runs.isEmpty();
    }

    /** Everything added, by unsigned key; equal keys in the order they were added. */
    public Iterator<Entry> sorted() {
        if (!spilled()) {
            held.sort(BY_KEY);
            return held.iterator();
        }
        spillHeld();
        PriorityQueue<Cursor> cursors = new PriorityQueue<>(
                Comparator.comparing(Cursor::head, BY_KEY).thenComparingLong(cursor -> cursor.run.start));
        int bufferBytes = (int) Math.max(MIN_BUFFER_BYTES, Math.min(MAX_BUFFER_BYTES, memoryBytes / runs.size()));
        for (Run run : runs) {
            Cursor cursor = new Cursor(requireNonNull(spill), run, bufferBytes);
            if (cursor.advance()) {
                cursors.add(cursor);
            }
        }
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !cursors.isEmpty();
            }

            @Override
            public Entry next() {
                Cursor least = cursors.poll();
                if (least == null) {
                    throw new NoSuchElementException();
                }
                Entry entry = least.head();
                if (least.advance()) {
                    cursors.add(least);
                }
                return entry;
            }
        };
    }

    /** As {@link #sorted}, but of equal keys only the one added last. */
    public Iterator<Entry> lastOfEachKey() {
        Iterator<Entry> all = sorted();
        return new Iterator<>() {
            private @Nullable Entry ahead = all.hasNext() ? all.next() : null;

            @Override
            public boolean hasNext() {
                return ahead != null;
            }

            @Override
            public Entry next() {
                Entry last = ahead;
                if (last == null) {
                    throw new NoSuchElementException();
                }
                for (ahead = null; ahead == null && all.hasNext(); ) {
                    Entry following = all.next();
                    if (Arrays.equals(following.key, last.key)) {
                        last = following;
                    } else {
                        ahead = following;
                    }
                }
                return last;
            }
        };
    }

    @Override
    public void close() {
        try {
            if (spill != null) {
                spill.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void spillHeld() {
        held.sort(BY_KEY);
        try {
            if (spill == null) {
                // Unlinked as it is opened, so that not even a crash leaves it behind.
                spill = FileChannel.open(
                        Files.createDirectories(scratch).resolve("sort-" + UUID.randomUUID()),
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            runs.add(new Run(spill.position(), held.size()));
            DataOutputStream out =
                    new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(spill), MAX_BUFFER_BYTES));
            ByteBuffer lengths = ByteBuffer.allocate(2 * Integer.BYTES);
            for (Entry entry : held) {
                out.write(lengths.clear()
                        .putInt(entry.key.length)
                        .putInt(entry.value.length)
                        .array());
                out.write(entry.key);
                out.write(entry.value);
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        held.clear();
        heldBytes = 0;
    }

    /** Reads one run. */
    private static final class Cursor {
        private final FileChannel file;
        private final Run run;
        private final ByteBuffer buffer;
        private long position;
        private int taken;
        private @Nullable Entry head;

        Cursor(FileChannel file, Run run, int bufferBytes) {
            this.file = file;
            this.run = run;
            this.buffer = ByteBuffer.allocate(bufferBytes).limit(0);
            this.position = run.start;
        }

        Entry head() {
            return requireNonNull(head);
        }

        boolean advance() {
            if (taken == run.entries) {
                return false;
            }
            taken++;
            try {
                ByteBuffer lengths = ByteBuffer.wrap(take(2 * Integer.BYTES));
                head = new Entry(take(lengths.getInt()), take(lengths.getInt()));
                return true;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private byte[] take(int length) throws IOException {
            byte[] bytes = new byte[length];
            for (int filled = 0; filled < length; ) {
                if (!buffer.hasRemaining()) {
                    int read = file.read(buffer.clear(), position);
                    if (read < 0) {
                        throw new EOFException("a sort's spill file ends early");
                    }
                    position += read;
                    buffer.flip();
                }
                int part = Math.min(length - filled, buffer.remaining());
                buffer.get(bytes, filled, part);
                filled += part;
            }
            return bytes;
        }
    }
}
