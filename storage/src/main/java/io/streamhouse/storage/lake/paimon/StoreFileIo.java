package io.streamhouse.storage.lake.paimon;

import io.streamhouse.storage.file.FileStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Paimon's view of a {@link FileStore}. It has no rename, which only Paimon's own committer needs. */
final class StoreFileIo implements FileIO {
    private static final long serialVersionUID = 1L;
    private static final int READ_BUFFER_BYTES = 8 * 1024;

    private final transient FileStore files;
    private final transient Consumer<Output> created;

    StoreFileIo(FileStore files) {
        this(files, output -> {});
    }

    /** Tells {@code created} of each file just before it is made. */
    StoreFileIo(FileStore files, Consumer<Output> created) {
        this.files = files;
        this.created = created;
    }

    @Override
    public boolean isObjectStore() {
        return true;
    }

    @Override
    public void configure(CatalogContext context) {}

    @Override
    public SeekableInputStream newInputStream(Path path) throws IOException {
        try {
            return new Input(files.open(path.toString()));
        } catch (NoSuchFileException e) {
            throw (FileNotFoundException) new FileNotFoundException(path.toString()).initCause(e);
        }
    }

    /** Paimon gives each file a name of its own, so there is nothing to overwrite. */
    @Override
    public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
        Output output = new Output(path.toString());
        created.accept(output);
        output.out = files.create(output.location);
        return output;
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        return new Status(files.find(path.toString()).orElseThrow(() -> new FileNotFoundException(path.toString())));
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
        List<FileStatus> found = new ArrayList<>();
        files.list(folder.toString(), entry -> {
            if (new Path(entry.location()).getParent().equals(folder)) {
                found.add(new Status(entry));
            }
        });
        return found.toArray(FileStatus[]::new);
    }

    @Override
    public boolean exists(Path path) throws IOException {
        return files.find(path.toString()).isPresent() || listStatus(path).length > 0;
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        if (recursive) {
            files.deleteFolder(path.toString());
        } else {
            files.delete(path.toString());
        }
        return true;
    }

    @Override
    public boolean mkdirs(Path path) {
        return true;
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        throw new IOException("Cannot rename " + from + ": the warehouse has no atomic rename");
    }

    private record Status(FileStore.Entry entry) implements FileStatus {
        @Override
        public long getLen() {
            return entry.bytes();
        }

        @Override
        public boolean isDir() {
            return false;
        }

        @Override
        public Path getPath() {
            return new Path(entry.location());
        }

        @Override
        public long getModificationTime() {
            return entry.modified().toEpochMilli();
        }
    }

    /** Buffered, since Parquet reads its headers a byte at a time. */
    private static final class Input extends SeekableInputStream {
        private final SeekableByteChannel channel;
        private final ByteBuffer ahead = ByteBuffer.allocate(READ_BUFFER_BYTES).limit(0);

        Input(SeekableByteChannel channel) {
            this.channel = channel;
        }

        @Override
        public void seek(long position) throws IOException {
            if (position != getPos()) {
                ahead.limit(0);
                channel.position(position);
            }
        }

        @Override
        public long getPos() throws IOException {
            return channel.position() - ahead.remaining();
        }

        @Override
        public int read() throws IOException {
            return fill() ? Byte.toUnsignedInt(ahead.get()) : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (length == 0) {
                return 0;
            }
            if (!ahead.hasRemaining() && length >= READ_BUFFER_BYTES) {
                return channel.read(ByteBuffer.wrap(bytes, offset, length));
            }
            if (!fill()) {
                return -1;
            }
            int count = Math.min(length, ahead.remaining());
            ahead.get(bytes, offset, count);
            return count;
        }

        private boolean fill() throws IOException {
            int count = ahead.remaining();
            while (count == 0) {
                try {
                    count = channel.read(ahead.clear());
                } finally {
                    ahead.flip();
                }
            }
            return count > 0;
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    /** A file being written. */
    static final class Output extends PositionOutputStream {
        private final String location;
        private @Nullable OutputStream out;
        private long position;
        private boolean whole;

        private Output(String location) {
            this.location = location;
        }

        String location() {
            return location;
        }

        /** Whether it was closed without a failure, whoever may have caught one. */
        boolean isWhole() {
            return whole;
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            open().write(value);
            position++;
        }

        @Override
        public void write(byte[] bytes) throws IOException {
            write(bytes, 0, bytes.length);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            open().write(bytes, offset, length);
            position += length;
        }

        /** A file counts only once it is closed. */
        @Override
        public void flush() {}

        @Override
        public void close() throws IOException {
            OutputStream closing = out;
            out = null;
            if (closing != null) {
                closing.close();
                whole = true;
            }
        }

        private OutputStream open() throws IOException {
            if (out == null) {
                throw new IOException(location + " is closed");
            }
            return out;
        }
    }
}
