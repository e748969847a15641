package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.storage.file.FileStore;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Iceberg's view of a {@link FileStore}. */
@SuppressWarnings("serial") // FileIO is Serializable for engines that ship it to workers; this one stays here.
final class StoreFileIO implements FileIO {
    private final FileStore files;

    StoreFileIO(FileStore files) {
        this.files = files;
    }

    @Override
    public InputFile newInputFile(String location) {
        return new Input(location, -1);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return new Input(location, length);
    }

    @Override
    public Output newOutputFile(String location) {
        return new Output(location);
    }

    @Override
    public void deleteFile(String location) {
        try {
            files.delete(location);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills the buffer from a place in the file, and flips it. */
    static ByteBuffer readFully(SeekableByteChannel file, long position, ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            long next = position + buffer.position();
            if ((file instanceof FileChannel local
                            ? local.read(buffer, next)
                            : file.position(next).read(buffer))
                    < 0) {
                throw new EOFException("a lake file is shorter than it was written");
            }
        }
        return buffer.flip();
    }

    private final class Input implements InputFile {
        private final String location;
        private final long length;

        Input(String location, long length) {
            this.location = location;
            this.length = length;
        }

        @Override
        public long getLength() {
            return length >= 0 ? length : find().orElseThrow(this::missing).bytes();
        }

        @Override
        public SeekableInputStream newStream() {
            try {
                return new ChannelStream(files.open(location));
            } catch (NoSuchFileException e) {
                throw missing();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public boolean exists() {
            return find().isPresent();
        }

        private Optional<FileStore.Entry> find() {
            try {
                return files.find(location);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private NotFoundException missing() {
            return new NotFoundException("The lake file %s is missing", location);
        }
    }

    /** A file to write once. Names are unique, so nobody checks for one that is already there. */
    final class Output implements OutputFile {
        private final String location;
        private long written;
        private @Nullable OutputStream unclosed;

        private Output(String location) {
            this.location = location;
        }

        long written() {
            return written;
        }

        /** Closes the stream of a writer that failed half way. */
        void release() throws IOException {
            OutputStream out = unclosed;
            unclosed = null;
            if (out != null) {
                out.close();
            }
        }

        @Override
        public PositionOutputStream create() {
            OutputStream out;
            try {
                out = files.create(location);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            unclosed = out;
            return new PositionOutputStream() {
                @Override
                public long getPos() {
                    return written;
                }

                @Override
                public void write(int value) throws IOException {
                    out.write(value);
                    written++;
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    out.write(bytes, offset, length);
                    written += length;
                }

                @Override
                public void close() throws IOException {
                    release();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite() {
            return create();
        }

        @Override
        public String location() {
            return location;
        }

        @Override
        public InputFile toInputFile() {
            return newInputFile(location);
        }
    }

    /** Buffers short reads, of which Avro and Parquet make many. */
    private static final class ChannelStream extends SeekableInputStream {
        private final SeekableByteChannel channel;
        private final ByteBuffer buffer = ByteBuffer.allocate(8192).limit(0);
        private long bufferEnd;

        ChannelStream(SeekableByteChannel channel) {
            this.channel = channel;
        }

        @Override
        public long getPos() {
            return bufferEnd - buffer.remaining();
        }

        @Override
        public void seek(long position) throws IOException {
            long inBuffer = position - (bufferEnd - buffer.limit());
            if (inBuffer >= 0 && inBuffer <= buffer.limit()) {
                buffer.position((int) inBuffer);
            } else {
                channel.position(position);
                bufferEnd = position;
                buffer.limit(0);
            }
        }

        @Override
        public int read() throws IOException {
            return buffer.hasRemaining() || fill() ? buffer.get() & 0xFF : -1;
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            if (length == 0) {
                return 0;
            }
            if (!buffer.hasRemaining() && length >= buffer.capacity()) {
                buffer.limit(0);
                return readInto(ByteBuffer.wrap(bytes, offset, length));
            }
            if (!buffer.hasRemaining() && !fill()) {
                return -1;
            }
            int part = Math.min(length, buffer.remaining());
            buffer.get(bytes, offset, part);
            return part;
        }

        private boolean fill() throws IOException {
            int read = readInto(buffer.clear());
            buffer.flip();
            return read > 0;
        }

        private int readInto(ByteBuffer target) throws IOException {
            int read = channel.read(target);
            bufferEnd += Math.max(read, 0);
            return read;
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
