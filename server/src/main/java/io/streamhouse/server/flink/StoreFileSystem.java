package io.streamhouse.server.flink;

import io.streamhouse.storage.file.FileStore;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.core.fs.BlockLocation;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** One bucket as a file system of Flink's. A file appears when it is closed, and a folder exists while it has files. */
final class StoreFileSystem extends FileSystem {
    private final FileStore files;
    private final URI root;

    StoreFileSystem(FileStore files, URI root) {
        this.files = files;
        this.root = root;
    }

    private String location(Path path) {
        return "s3://" + root.getAuthority() + path.toUri().getPath();
    }

    @Override
    public URI getUri() {
        return root;
    }

    @Override
    public Path getWorkingDirectory() {
        return new Path(root);
    }

    @Override
    public Path getHomeDirectory() {
        return new Path(root);
    }

    @Override
    public boolean isDistributedFS() {
        return true;
    }

    @Override
    public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) {
        return new BlockLocation[0];
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        Optional<FileStore.Entry> file = files.find(location(path));
        if (file.isPresent()) {
            return Status.of(path, file.get());
        }
        if (listStatus(path).length == 0) {
            throw new FileNotFoundException(location(path));
        }
        return Status.folder(path);
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
        String location = location(folder).replaceFirst("/$", "");
        Map<String, FileStatus> children = new TreeMap<>();
        files.list(location, file -> {
            String[] below = file.location().substring(location.length() + 1).split("/", 2);
            Path child = new Path(location + "/" + below[0]);
            children.put(below[0], below.length == 1 ? Status.of(child, file) : Status.folder(child));
        });
        return children.values().toArray(FileStatus[]::new);
    }

    @Override
    public boolean mkdirs(Path path) {
        return true;
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        if (files.find(location(path)).isPresent()) {
            files.delete(location(path));
        } else if (recursive) {
            files.deleteFolder(location(path));
        } else {
            return listStatus(path).length == 0;
        }
        return true;
    }

    /** Of a file only, and not in one step. */
    @Override
    public boolean rename(Path from, Path to) throws IOException {
        try (InputStream in = open(from);
                OutputStream out = files.create(location(to))) {
            in.transferTo(out);
        }
        files.delete(location(from));
        return true;
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        return open(path);
    }

    @Override
    public FSDataInputStream open(Path path) throws IOException {
        try {
            return new Input(files.open(location(path)));
        } catch (NoSuchFileException e) {
            throw (IOException) new FileNotFoundException(location(path)).initCause(e);
        }
    }

    @Override
    public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
        if (mode == WriteMode.NO_OVERWRITE && files.find(location(path)).isPresent()) {
            throw new FileAlreadyExistsException(location(path));
        }
        return new Output(files.create(location(path)));
    }

    private record Status(Path getPath, boolean isDir, long getLen, long getModificationTime) implements FileStatus {
        static Status of(Path path, FileStore.Entry file) {
            return new Status(path, false, file.bytes(), file.modified().toEpochMilli());
        }

        static Status folder(Path path) {
            return new Status(path, true, 0, 0);
        }

        @Override
        public long getBlockSize() {
            return getLen;
        }

        @Override
        public short getReplication() {
            return 1;
        }

        @Override
        public long getAccessTime() {
            return 0;
        }
    }

    private static final class Input extends FSDataInputStream {
        private final SeekableByteChannel channel;
        private final byte[] one = new byte[1];

        Input(SeekableByteChannel channel) {
            this.channel = channel;
        }

        @Override
        @SuppressWarnings("resource") // It returns itself.
        public void seek(long position) throws IOException {
            channel.position(position);
        }

        @Override
        public long getPos() throws IOException {
            return channel.position();
        }

        @Override
        public int read() throws IOException {
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            return length == 0 ? 0 : channel.read(ByteBuffer.wrap(bytes, offset, length));
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    /** Flink closes it from another thread to cancel. */
    private static final class Output extends FSDataOutputStream {
        private final OutputStream out;
        private long position;

        Output(OutputStream out) {
            this.out = out;
        }

        @Override
        public synchronized long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            position += length;
        }

        @Override
        public void flush() {}

        @Override
        public void sync() {}

        @Override
        public synchronized void close() throws IOException {
            out.close();
        }
    }
}
