package io.streamhouse.connectors.cdc.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.Json;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The changes held during one table's copy, and the copy's checkpoints, in a file that outlasts a crash. Before each cut
 * it gets a mark: that cut's position, and a checksum of all before it. It is never synced, since a journal without a sound
 * mark for the last cut only means that the copy starts over. For one thread.
 */
public final class CopyJournal {
    private static final int FORMAT = 1;
    private static final int CHANGE = 1;
    private static final int CHECKPOINT = 2;
    private static final int MARK = 3;
    private static final int HEAD_BYTES = 1 + Integer.BYTES;

    /** The start of a file, up to a sound mark. */
    private record Prefix(long entries, Checkpoint checkpoint) {}

    private final Path directory;
    private final long tableId;
    private final Path path;
    private final CRC32C checksum = new CRC32C();
    private @Nullable DataOutputStream out;
    private long entries;
    private @Nullable Checkpoint checkpoint;

    /** Each writer has a file of its own, because a fenced one may still be writing. */
    CopyJournal(Path directory, long tableId, long epoch) {
        this.directory = directory;
        this.tableId = tableId;
        path = directory.resolve(tableId + "-" + epoch + ".journal");
    }

    /** Takes over what earlier writers held up to the position, if they got that far, and removes their files. */
    Optional<Checkpoint> recover(long position) {
        try {
            List<Path> earlier = earlierFiles();
            for (Path file : earlier) {
                Prefix prefix = checkpoint == null ? soundPrefix(file, position) : null;
                if (prefix != null) {
                    readChanges(file, prefix.entries(), this::append);
                    mark(position, prefix.checkpoint());
                }
            }
            for (Path file : earlier) {
                Files.deleteIfExists(file);
            }
            return Optional.ofNullable(checkpoint);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Path> earlierFiles() throws IOException {
        List<Path> files = new ArrayList<>();
        if (Files.isDirectory(directory)) {
            try (DirectoryStream<Path> found = Files.newDirectoryStream(directory, tableId + "-*.journal")) {
                found.forEach(files::add);
            }
        }
        return files;
    }

    private static @Nullable Prefix soundPrefix(Path file, long position) throws IOException {
        Prefix sound = null;
        CRC32C sum = new CRC32C();
        try (DataInputStream in =
                new DataInputStream(new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), sum))) {
            byte[] latest = null;
            long left = in.read() == FORMAT ? Files.size(file) - 1 : 0;
            for (long seen = 1; left >= HEAD_BYTES; seen++) {
                long before = sum.getValue();
                int kind = in.read();
                int length = in.readInt();
                left -= HEAD_BYTES + (long) length;
                if (length < 0 || left < 0) {
                    break;
                }
                byte[] bytes = in.readNBytes(length);
                if (kind == CHECKPOINT) {
                    latest = bytes;
                } else if (kind == MARK && latest != null && Arrays.equals(bytes, markBytes(position, before))) {
                    sound = new Prefix(seen, Json.read(new String(latest, UTF_8), Checkpoint.class));
                }
            }
        }
        return sound;
    }

    public void append(byte[] change) {
        write(CHANGE, change);
    }

    /** Says that every change before the position has been appended. */
    void mark(long position, Checkpoint latest) {
        if (!latest.equals(checkpoint)) {
            write(CHECKPOINT, Json.write(latest).getBytes(UTF_8));
            checkpoint = latest;
        }
        write(MARK, markBytes(position, checksum.getValue()));
        flush();
    }

    private static byte[] markBytes(long position, long checksum) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(position)
                .putLong(checksum)
                .array();
    }

    private void write(int kind, byte[] bytes) {
        try {
            if (out == null) {
                Files.createDirectories(directory);
                out = new DataOutputStream(
                        new CheckedOutputStream(new BufferedOutputStream(Files.newOutputStream(path)), checksum));
                out.write(FORMAT);
            }
            out.write(kind);
            out.writeInt(bytes.length);
            out.write(bytes);
            entries++;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void flush() {
        try {
            if (out != null) {
                out.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives every change, in order. */
    public void replay(Consumer<byte[]> receiver) {
        if (entries > 0) {
            flush();
            readChanges(path, entries, receiver);
        }
    }

    private static void readChanges(Path file, long entries, Consumer<byte[]> receiver) {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            in.skipNBytes(1);
            for (long left = entries; left > 0; left--) {
                int kind = in.read();
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                if (kind == CHANGE) {
                    receiver.accept(bytes);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Keeps the file only if asked to and if there is a checkpoint to resume from. */
    void close(boolean keep) {
        try {
            if (out != null) {
                out.close();
            }
            if (!keep || checkpoint == null) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
