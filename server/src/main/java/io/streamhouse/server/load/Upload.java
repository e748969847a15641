package io.streamhouse.server.load;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Cancellation;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** A file that a client sent, kept on disk until it is closed, because a load reads it more than once. */
public final class Upload implements AutoCloseable {
    private static final long MAX_BYTES = 64L << 30;

    /** A full disk would stop the hot tier, and so every table. */
    private static final long SPARE_BYTES = 256L << 20;

    private static final int BUFFER_BYTES = 1 << 20;

    private final Path directory;
    private final Path sent;
    private final Path unpacked;

    public Upload(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
        String name = UUID.randomUUID().toString();
        sent = directory.resolve(name + ".sent");
        unpacked = directory.resolve(name + ".unpacked");
    }

    /** Fails unless that many more bytes can be taken. */
    public void requireRoom(long bytes) {
        requireRoom(bytes, bytes);
    }

    public void receive(InputStream body) throws IOException {
        copy(body, sent, new Cancellation());
    }

    /** What was received, unpacked if it is gzip. */
    public Path contents(Cancellation cancellation) throws IOException {
        try (InputStream input = Files.newInputStream(sent)) {
            if ((input.read() | (input.read() << Byte.SIZE)) != GZIPInputStream.GZIP_MAGIC) {
                return sent;
            }
        }
        try (InputStream packed = Files.newInputStream(sent);
                InputStream input = new GZIPInputStream(packed, BUFFER_BYTES)) {
            copy(input, unpacked, cancellation);
        } catch (ZipException | EOFException e) {
            throw Refusals.invalid("The gzip file is damaged or cut short", "Copy or compress it again.");
        }
        Files.delete(sent);
        return unpacked;
    }

    private void copy(InputStream input, Path file, Cancellation cancellation) throws IOException {
        byte[] buffer = new byte[BUFFER_BYTES];
        long total = 0;
        try (OutputStream output = Files.newOutputStream(file)) {
            for (int read = buffer.length; read == buffer.length; ) {
                cancellation.check();
                read = input.readNBytes(buffer, 0, buffer.length);
                total += read;
                requireRoom(total, read);
                output.write(buffer, 0, read);
            }
        }
    }

    private void requireRoom(long totalBytes, long moreBytes) {
        if (totalBytes > MAX_BYTES) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The file is larger than " + (MAX_BYTES >> 30) + " GiB",
                    "Load it in parts.");
        }
        if (moreBytes + SPARE_BYTES > directory.toFile().getUsableSpace()) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The server's disk has no room for the file",
                    "Make room on the disk of its data directory.");
        }
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(sent);
        Files.deleteIfExists(unpacked);
    }
}
