package io.streamhouse.storage.file;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Files on local disk. Each file, and each folder on the way to it, is synced before it counts as written. */
public final class LocalFileStore implements FileStore {
    private static final int BUFFER_BYTES = 16 * 1024;

    @Override
    public OutputStream create(String location) throws IOException {
        Path file = path(location);
        return new BufferedOutputStream(new SyncedFile(file, true), BUFFER_BYTES);
    }

    @Override
    public boolean createIfAbsent(String location, byte[] content) throws IOException {
        Path file = path(location);
        Path draft = draftOf(file);
        try {
            write(draft, content);
            // Unlike a rename, a link fails if the name is taken.
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException e) {
            if (!Files.exists(file)) {
                throw e;
            }
            return false;
        } finally {
            Files.deleteIfExists(draft);
        }
        syncFolderOf(file);
        return true;
    }

    @Override
    public void replace(String location, byte[] content) throws IOException {
        Path file = path(location);
        Path draft = draftOf(file);
        try {
            write(draft, content);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        syncFolderOf(file);
    }

    @Override
    public SeekableByteChannel open(String location) throws IOException {
        return FileChannel.open(path(location), StandardOpenOption.READ);
    }

    @Override
    public Optional<Entry> find(String location) throws IOException {
        try {
            BasicFileAttributes attributes = Files.readAttributes(path(location), BasicFileAttributes.class);
            return attributes.isRegularFile() ? Optional.of(entry(location, attributes)) : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public void list(String folder, Consumer<Entry> entries) throws IOException {
        Files.walkFileTree(path(folder), new Walk() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()) {
                    entries.accept(entry(file.toString(), attributes));
                }
                return FileVisitResult.CONTINUE;
            }
        });
    }

    @Override
    public void delete(String location) throws IOException {
        Files.deleteIfExists(path(location));
    }

    @Override
    public void deleteFolder(String folder) throws IOException {
        Files.walkFileTree(path(folder), new Walk() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                Files.deleteIfExists(file);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path emptied, @Nullable IOException failure) throws IOException {
                if (failure != null) {
                    throw failure;
                }
                Files.deleteIfExists(emptied);
                return FileVisitResult.CONTINUE;
            }
        });
    }

    @Override
    public void close() {}

    private static Path path(String location) throws IOException {
        Path path = Path.of(location);
        if (!path.isAbsolute()) {
            throw new IOException(location + " is not an absolute path");
        }
        return path;
    }

    private static Entry entry(String location, BasicFileAttributes attributes) {
        return new Entry(
                location, attributes.size(), attributes.lastModifiedTime().toInstant());
    }

    private static Path draftOf(Path file) {
        return file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    }

    private static void write(Path file, byte[] content) throws IOException {
        try (OutputStream out = new SyncedFile(file, false)) {
            out.write(content);
        }
    }

    private static void syncFolderOf(Path file) throws IOException {
        try (FileChannel folder = FileChannel.open(requireNonNull(file.getParent()), StandardOpenOption.READ)) {
            folder.force(true);
        }
    }

    /** One at a time, so that nobody writes into a folder that another thread has made but not yet synced. */
    private static synchronized void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            createFolder(requireNonNull(folder.getParent()));
            Files.createDirectories(folder);
            syncFolderOf(folder);
        }
    }

    /** Passes over what is missing, or is deleted during the walk. */
    private static class Walk extends SimpleFileVisitor<Path> {
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            if (failure instanceof NoSuchFileException) {
                return FileVisitResult.CONTINUE;
            }
            throw failure;
        }
    }

    private static final class SyncedFile extends OutputStream {
        private final Path file;
        private final boolean syncName;
        private final FileChannel channel;
        private boolean closed;

        SyncedFile(Path file, boolean syncName) throws IOException {
            createFolder(requireNonNull(file.getParent()));
            this.file = file;
            this.syncName = syncName;
            this.channel = FileChannel.open(
                    file, StandardOpenOption.WRITE, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING);
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length);
            while (rest.hasRemaining()) {
                channel.write(rest);
            }
        }

        @Override
        public void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            try (channel) {
                channel.force(false);
            }
            if (syncName) {
                syncFolderOf(file);
            }
        }
    }
}
