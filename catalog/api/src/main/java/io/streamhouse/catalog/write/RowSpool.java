package io.streamhouse.catalog.write;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.RowCodec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of one batch: in memory while they are few, and then in a file that has no name. For one thread. */
public final class RowSpool implements AutoCloseable {
    private static final int MEMORY_BYTES = 256 << 10;

    private final RowCodec codec;
    private final Path directory;
    private final ByteArrayOutputStream held = new ByteArrayOutputStream();
    private @Nullable FileChannel file;
    private long fileBytes;

    public RowSpool(List<DataType> types, Path directory) {
        this.codec = new RowCodec(types);
        this.directory = directory;
    }

    /** The row has values as {@link DataType} describes. */
    public void add(Change change, @Nullable Object[] row) {
        byte[] encoded = codec.encode(change.flags(), row);
        held.writeBytes(
                ByteBuffer.allocate(Integer.BYTES).putInt(encoded.length).array());
        append(encoded);
    }

    /** Adds so many bytes of what another spool's {@link #contents} gave. */
    public void addAll(InputStream contents, long bytes) throws IOException {
        for (long left = bytes; left > 0; ) {
            byte[] part = contents.readNBytes((int) Math.min(left, MEMORY_BYTES));
            if (part.length == 0) {
                throw new EOFException("the stored rows are shorter than they should be");
            }
            append(part);
            left -= part.length;
        }
    }

    private void append(byte[] bytes) {
        held.writeBytes(bytes);
        if (held.size() < MEMORY_BYTES) {
            return;
        }
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile(Files.createDirectories(directory), "rows", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            for (ByteBuffer rest = ByteBuffer.wrap(held.toByteArray()); rest.hasRemaining(); ) {
                fileBytes += file.write(rest, fileBytes);
            }
            held.reset();
        } catch (IOException e) {
            throw new UncheckedIOException("rows could not be kept in " + directory, e);
        }
    }

    public long bytes() {
        return fileBytes + held.size();
    }

    public boolean isEmpty() {
        return bytes() == 0;
    }

    /** The frames so far, without their end. May be read any number of times. */
    public InputStream contents() {
        InputStream tail = new ByteArrayInputStream(held.toByteArray());
        return file == null ? tail : new SequenceInputStream(new Start(file, fileBytes), tail);
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first bytes of a file, which stays open. */
    private static final class Start extends InputStream {
        private final FileChannel file;
        private final long end;
        private long position;

        Start(FileChannel file, long end) {
            this.file = file;
            this.end = end;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (position >= end) {
                return -1;
            }
            int read = file.read(ByteBuffer.wrap(into, offset, (int) Math.min(length, end - position)), position);
            position += Math.max(read, 0);
            return read;
        }
    }
}
