package io.streamhouse.storage.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.storage.lake.LakeScan;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Hands out the files of the local warehouse as they are, and copies all others into a directory of bounded size. The
 * copy that has gone unused longest makes room first, and a leased one never does.
 */
public final class DiskFileCache implements FileCache, Closeable {
    private static final int PARALLEL_FETCHES = 8;
    private static final Duration LONGEST_WAIT_FOR_ROOM = Duration.ofSeconds(30);

    private final FileStore store;
    private final Path warehouse;
    private final Path directory;
    private final long maxBytes;
    private final ExecutorService fetchers = Executors.newFixedThreadPool(PARALLEL_FETCHES, task -> {
        Thread thread = new Thread(task, "file-cache-fetch");
        thread.setDaemon(true);
        return thread;
    });

    /** By location, the least recently used first. This and the counts below are guarded by {@code this}. */
    private final Map<String, Copy> copies = new LinkedHashMap<>();

    private long totalBytes;
    private long heldBytes;

    /** Its holders are the leases on it, and its fetch while that runs. */
    private static final class Copy {
        final String location;
        final Path path;
        final long bytes;
        int holders;
        CompletableFuture<Path> fetched = CompletableFuture.failedFuture(new IOException("not fetched"));

        Copy(String location, Path path, long bytes) {
            this.location = location;
            this.path = path;
            this.bytes = bytes;
        }
    }

    /**
     * @param warehouse the local directory whose files need no copy; it need not exist
     * @param directory for this cache alone; it is emptied, since copies are not synced and a crash may have torn them
     */
    public DiskFileCache(FileStore store, Path warehouse, Path directory, long maxBytes) throws IOException {
        this.store = store;
        this.warehouse = warehouse.toAbsolutePath().normalize();
        this.directory = directory.toAbsolutePath().normalize();
        this.maxBytes = maxBytes;
        if (this.warehouse.startsWith(this.directory)) {
            throw new IllegalArgumentException("the cache directory " + directory + " holds the warehouse");
        }
        new LocalFileStore().deleteFolder(this.directory.toString());
        Files.createDirectories(this.directory);
    }

    @Override
    public Lease lease(List<LakeScan.DataFile> files) throws IOException {
        List<Path> paths = new ArrayList<>();
        Map<String, Long> wanted = new LinkedHashMap<>();
        for (LakeScan.DataFile file : files) {
            if (file.location().startsWith("/")
                    && Path.of(file.location()).normalize().startsWith(warehouse)) {
                paths.add(Path.of(file.location()));
            } else {
                paths.add(pathOfCopy(file.location()));
                wanted.put(file.location(), file.bytes());
            }
        }
        List<CompletableFuture<Path>> fetches = new ArrayList<>();
        Held lease = new Held(List.copyOf(paths), wanted.isEmpty() ? List.of() : hold(wanted, fetches));
        try {
            for (CompletableFuture<Path> fetch : fetches) {
                fetch.get();
            }
            return lease;
        } catch (InterruptedException interrupt) {
            lease.close();
            throw interrupted();
        } catch (ExecutionException failure) {
            lease.close();
            if (failure.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw new IOException(failure.getCause());
        }
    }

    /** Deletes the copies of the files below a folder, but for those that are leased. */
    public synchronized void forget(String folder) {
        for (Iterator<Copy> all = copies.values().iterator(); all.hasNext(); ) {
            Copy copy = all.next();
            if (copy.holders == 0 && copy.location.startsWith(folder + "/")) {
                try {
                    Files.deleteIfExists(copy.path);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                all.remove();
                totalBytes -= copy.bytes;
            }
        }
    }

    /** Takes all the files at once, so that two queries cannot each hold half the room and wait for the rest. */
    private synchronized List<Copy> hold(Map<String, Long> wanted, List<CompletableFuture<Path>> fetches)
            throws IOException {
        awaitRoom(wanted);
        evictFor(wanted);
        List<Copy> held = new ArrayList<>();
        wanted.forEach((location, bytes) -> {
            Copy copy = copies.remove(location);
            if (copy == null) {
                copy = new Copy(location, pathOfCopy(location), bytes);
                totalBytes += bytes;
            }
            copies.put(location, copy);
            if (copy.holders++ == 0) {
                heldBytes += copy.bytes;
            }
            if (copy.fetched.isCompletedExceptionally()) {
                startFetch(copy);
            }
            held.add(copy);
            fetches.add(copy.fetched);
        });
        return held;
    }

    private synchronized void awaitRoom(Map<String, Long> wanted) throws IOException {
        long needed = bytesOf(wanted, copy -> true);
        if (needed > maxBytes) {
            throw new StreamhouseException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The query needs " + needed + " bytes of lake files, and the file cache holds " + maxBytes,
                    "Read fewer tables in one query, or raise cache.size.");
        }
        long deadline = System.nanoTime() + LONGEST_WAIT_FOR_ROOM.toNanos();
        while (heldBytes + bytesOf(wanted, copy -> copy.holders == 0) > maxBytes) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
                throw new StreamhouseException(
                        ErrorCode.TOO_MANY_QUERIES,
                        "Running queries hold the file cache's " + maxBytes + " bytes",
                        "Try again, or raise cache.size.");
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException interrupt) {
                throw interrupted();
            }
        }
    }

    /** The size of the wanted files that have no copy, or one that counts. */
    private long bytesOf(Map<String, Long> wanted, Predicate<Copy> counts) {
        long bytes = 0;
        for (Map.Entry<String, Long> file : wanted.entrySet()) {
            Copy copy = copies.get(file.getKey());
            bytes += copy == null || counts.test(copy) ? file.getValue() : 0;
        }
        return bytes;
    }

    private void evictFor(Map<String, Long> wanted) throws IOException {
        long missing = bytesOf(wanted, copy -> false);
        Iterator<Copy> oldestFirst = copies.values().iterator();
        while (totalBytes + missing > maxBytes) {
            Copy copy = oldestFirst.next();
            if (copy.holders == 0 && !wanted.containsKey(copy.location)) {
                Files.deleteIfExists(copy.path);
                oldestFirst.remove();
                totalBytes -= copy.bytes;
            }
        }
    }

    private void startFetch(Copy copy) {
        CompletableFuture<Path> fetched = new CompletableFuture<>();
        fetchers.execute(() -> {
            try {
                if (isStillWanted(copy)) {
                    fetch(copy);
                }
                finish(copy, () -> fetched.complete(copy.path));
            } catch (IOException | RuntimeException | Error failure) {
                finish(copy, () -> fetched.completeExceptionally(failure));
            }
        });
        copy.fetched = fetched;
        copy.holders++;
    }

    /** When one file of a query fails, or the query is cancelled, its other files need not keep the fetchers busy. */
    private synchronized boolean isStillWanted(Copy copy) {
        return copy.holders > 1 || !copy.fetched.cancel(false);
    }

    /** In one step, so that whoever sees the outcome also finds the room free once its lease is closed. */
    private synchronized void finish(Copy copy, Runnable outcome) {
        release(List.of(copy));
        outcome.run();
    }

    private void fetch(Copy copy) throws IOException {
        try (InputStream source = Channels.newInputStream(store.open(copy.location))) {
            long bytes = Files.copy(source, copy.path, StandardCopyOption.REPLACE_EXISTING);
            if (bytes != copy.bytes) {
                throw new IOException(copy.location + " has " + bytes + " bytes, and should have " + copy.bytes);
            }
        }
    }

    private synchronized void release(List<Copy> held) {
        for (Copy copy : held) {
            if (--copy.holders == 0) {
                heldBytes -= copy.bytes;
            }
        }
        notifyAll();
    }

    /** A path always stands for the same file, so an engine may cache what it read there. */
    private Path pathOfCopy(String location) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(location.getBytes(UTF_8));
            return directory.resolve(HexFormat.of().formatHex(hash) + ".parquet");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    private static InterruptedIOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted while waiting for lake files");
    }

    /** Stops fetching. It does not close the store. */
    @Override
    public synchronized void close() {
        fetchers.shutdownNow();
        copies.values()
                .forEach(copy -> copy.fetched.completeExceptionally(new IOException("the file cache is closed")));
    }

    private final class Held implements Lease {
        private final List<Path> paths;
        private final List<Copy> held;
        private final AtomicBoolean closed = new AtomicBoolean();

        Held(List<Path> paths, List<Copy> held) {
            this.paths = paths;
            this.held = held;
        }

        @Override
        public List<Path> paths() {
            return paths;
        }

        @Override
        public void close() {
            if (!closed.getAndSet(true)) {
                release(held);
            }
        }
    }
}
