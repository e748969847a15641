package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounded local copies of files in an object store, where thousands of short reads would each be a request. */
public final class LocalCopies {
    private static final Logger LOG = LoggerFactory.getLogger(LocalCopies.class);
    private static final long MAX_KIBIBYTES = 2L << 20;
    private static final int DISK_BLOCK_KIBIBYTES = 4;

    private record Copy(Path path, long bytes) {}

    private final FileStore files;
    private final Path folder;
    private final Cache<String, Copy> copies = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_KIBIBYTES)
            .<String, Copy>weigher((location, copy) -> (int) (copy.bytes >> 10) + DISK_BLOCK_KIBIBYTES)
            .removalListener((location, copy, cause) -> delete(requireNonNull(copy).path))
            .build();
    private boolean emptied;

    public LocalCopies(FileStore files, Path folder) {
        this.files = files;
        this.folder = folder;
    }

    public SeekableByteChannel open(String location) throws IOException {
        if (location.startsWith("/")) {
            return files.open(location);
        }
        Copy known = copies.getIfPresent(location);
        if (known != null) {
            try {
                return FileChannel.open(known.path);
            } catch (NoSuchFileException e) {
                LOG.debug("The copy of {} has just been evicted", location, e);
            }
        }
        Path path = emptiedFolder().resolve(UUID.randomUUID().toString());
        try (InputStream in = Channels.newInputStream(files.open(location))) {
            long bytes = Files.copy(in, path);
            FileChannel copy = FileChannel.open(path);
            copies.put(location, new Copy(path, bytes));
            return copy;
        } catch (IOException | RuntimeException e) {
            delete(path);
            throw e;
        }
    }

    public void forget(String location) {
        copies.invalidate(location);
    }

    public void forgetFolder(String parent) {
        copies.asMap().keySet().removeIf(location -> location.startsWith(parent + "/"));
    }

    /** Rid, the first time, of an earlier process's copies. */
    private synchronized Path emptiedFolder() throws IOException {
        if (!emptied) {
            new LocalFileStore().deleteFolder(folder.toAbsolutePath().toString());
            emptied = true;
        }
        return Files.createDirectories(folder);
    }

    private static void delete(Path path) {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            LOG.warn("Could not delete {}", path, e);
        }
    }
}
