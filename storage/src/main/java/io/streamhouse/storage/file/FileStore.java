package io.streamhouse.storage.file;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Files that are written once, on local disk or in an object store. A location is an absolute path or an {@code s3://}
 * address. Safe to share between threads.
 */
public interface FileStore extends Closeable {
    /** A file found by {@link #list}. */
    record Entry(String location, long bytes, Instant modified) {}

    /**
     * Starts a file, and any folders above it. Once {@code close} has returned it is whole and survives a power cut;
     * until then part of it may be visible.
     */
    OutputStream create(String location) throws IOException;

    /** Writes a small file all at once, unless it exists. Of several callers at most one gets true. */
    boolean createIfAbsent(String location, byte[] content) throws IOException;

    /** Writes a small file all at once, over any that is there. */
    void replace(String location, byte[] content) throws IOException;

    /** Opens a file to read, or throws {@link java.nio.file.NoSuchFileException}. */
    SeekableByteChannel open(String location) throws IOException;

    Optional<Entry> find(String location) throws IOException;

    /** Gives every file below the folder, at any depth, in no order. */
    void list(String folder, Consumer<Entry> entries) throws IOException;

    /** Does nothing if there is no such file. */
    void delete(String location) throws IOException;

    /** Deletes the folder and everything below it. */
    void deleteFolder(String folder) throws IOException;
}
