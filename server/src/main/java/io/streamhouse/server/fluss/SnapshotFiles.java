package io.streamhouse.server.fluss;

import io.streamhouse.storage.file.FileStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.fluss.fs.FSDataInputStream;
import org.apache.fluss.fs.FSDataOutputStream;
import org.apache.fluss.fs.FileStatus;
import org.apache.fluss.fs.FileSystem;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.fs.token.ObtainedSecurityToken;
import org.apache.fluss.server.kv.snapshot.CompletedSnapshot;
import org.apache.fluss.utils.function.SupplierWithException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file store as a file system of Fluss's. Reads wait out an outage: a new leader that fails to read its snapshot goes on as if
 * there were none.
 */
final class SnapshotFiles extends FileSystem {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFiles.class);
    private static final Duration PAUSE = Duration.ofSeconds(1);

    private record Status(FsPath getPath, long getLen, boolean isDir) implements FileStatus {}

    private final URI uri;
    private final FileStore files;

    SnapshotFiles(URI uri, FileStore files) {
        this.uri = uri;
        this.files = files;
    }

    @Override
    public URI getUri() {
        return uri;
    }

    @Override
    public FSDataInputStream open(FsPath path) throws IOException {
        SeekableByteChannel channel = persistently(path, () -> files.open(path.toString()));
        return new FSDataInputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return persistently(path, () -> channel.read(ByteBuffer.wrap(bytes, offset, length)));
            }

            @Override
            public void seek(long position) throws IOException {
                channel.position(position);
            }

            @Override
            public long getPos() throws IOException {
                return channel.position();
            }

            @Override
            public void close() throws IOException {
                channel.close();
            }
        };
    }

    private static <T> T persistently(FsPath path, SupplierWithException<T, IOException> read) throws IOException {
        while (true) {
            try {
                return read.get();
            } catch (NoSuchFileException missing) {
                // By these words Fluss knows to take the snapshot before.
                throw new FileNotFoundException(path + ": " + CompletedSnapshot.SNAPSHOT_DATA_NOT_EXISTS_ERROR_MESSAGE);
            } catch (ClosedChannelException closed) {
                throw closed;
            } catch (IOException failure) {
                LOG.warn("Waiting for a snapshot. {}", failure.getMessage());
            }
            try {
                Thread.sleep(PAUSE.toMillis());
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("Gave up reading " + path);
            }
        }
    }

    /** Fluss gives each file a name of its own, or overwrites it. */
    @Override
    public FSDataOutputStream create(FsPath path, WriteMode mode) throws IOException {
        OutputStream out = files.create(path.toString());
        return new FSDataOutputStream() {
            private long position;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
                position += length;
            }

            @Override
            public long getPos() {
                return position;
            }

            @Override
            public void flush() throws IOException {
                out.flush();
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    @Override
    public FileStatus getFileStatus(FsPath path) throws IOException {
        Optional<FileStore.Entry> file = files.find(path.toString());
        if (file.isEmpty() && listStatus(path).length == 0) {
            throw new FileNotFoundException(path.toString());
        }
        return new Status(path, file.map(FileStore.Entry::bytes).orElse(0L), file.isEmpty());
    }

    @Override
    public FileStatus[] listStatus(FsPath folder) throws IOException {
        Set<FileStatus> children = new HashSet<>();
        files.list(folder.toString(), entry -> {
            String[] below =
                    entry.location().substring(folder.toString().length() + 1).split("/", 2);
            children.add(
                    new Status(new FsPath(folder, below[0]), below.length == 1 ? entry.bytes() : 0, below.length > 1));
        });
        return children.toArray(FileStatus[]::new);
    }

    @Override
    public boolean delete(FsPath path, boolean recursive) throws IOException {
        if (recursive) {
            files.deleteFolder(path.toString());
        }
        files.delete(path.toString());
        return true;
    }

    /** A folder is there as soon as a file is in it. */
    @Override
    public boolean mkdirs(FsPath path) {
        return true;
    }

    @Override
    public boolean rename(FsPath from, FsPath to) throws IOException {
        throw new IOException("Files in S3 cannot be renamed");
    }

    @Override
    public ObtainedSecurityToken obtainSecurityToken() throws IOException {
        throw new IOException("Clients are given no keys to Fluss's remote storage");
    }
}
