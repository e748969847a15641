package io.streamhouse.storage.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Reads a file through a window that grows while reading goes straight on, and shrinks after a jump. Each window is
 * fetched whole, so the SDK can retry it and no connection is held between reads.
 */
final class S3Download implements SeekableByteChannel {
    private static final int SMALLEST_WINDOW_BYTES = 256 << 10;
    private static final int LARGEST_WINDOW_BYTES = 8 << 20;
    private static final int RANGE_NOT_SATISFIABLE = 416;

    private final S3Client s3;
    private final S3Object file;
    private @Nullable String version;
    private long size;
    private long position;
    private long windowStart;
    private byte[] window = new byte[0];
    private boolean open = true;

    private S3Download(S3Client s3, S3Object file) {
        this.s3 = s3;
        this.file = file;
    }

    /** The first window also tells the size, and is all there is of most files. */
    static S3Download open(S3Client s3, S3Object file) throws IOException {
        return file.call("read", () -> {
            S3Download download = new S3Download(s3, file);
            try {
                GetObjectResponse first = download.fetch(SMALLEST_WINDOW_BYTES);
                String range = first.contentRange();
                download.size = range == null
                        ? download.window.length
                        : Long.parseLong(range.substring(range.indexOf('/') + 1));
                download.version = first.eTag();
            } catch (S3Exception refusal) {
                // An empty file has no first byte to ask for.
                if (refusal.statusCode() != RANGE_NOT_SATISFIABLE) {
                    throw refusal;
                }
            }
            return download;
        });
    }

    /** Fails rather than mix two versions of a file that was replaced meanwhile. */
    private GetObjectResponse fetch(int length) {
        ResponseBytes<GetObjectResponse> reply = s3.getObjectAsBytes(get -> get.bucket(file.bucket())
                .key(file.key())
                .ifMatch(version)
                .range("bytes=" + position + "-" + (position + length - 1)));
        window = reply.asByteArrayUnsafe();
        windowStart = position;
        return reply.response();
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (position() >= size) {
            return -1;
        }
        long windowEnd = windowStart + window.length;
        if (position < windowStart || position >= windowEnd) {
            int wanted = Math.max(target.remaining(), position == windowEnd ? 4 * window.length : 0);
            int length = (int)
                    Math.min(size - position, Math.min(Math.max(wanted, SMALLEST_WINDOW_BYTES), LARGEST_WINDOW_BYTES));
            file.call("read", () -> fetch(length));
            if (window.length != length) {
                int got = window.length;
                window = new byte[0];
                throw new IOException("S3 sent " + got + " bytes of " + file + " where " + length + " were asked for");
            }
        }
        int offset = (int) (position - windowStart);
        int count = Math.min(target.remaining(), window.length - offset);
        target.put(window, offset, count);
        position += count;
        return count;
    }

    @Override
    public long position() throws IOException {
        if (!open) {
            throw new ClosedChannelException();
        }
        return position;
    }

    @Override
    public SeekableByteChannel position(long next) {
        if (next < 0) {
            throw new IllegalArgumentException("negative position " + next);
        }
        position = next;
        return this;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long length) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        open = false;
        window = new byte[0];
    }
}
