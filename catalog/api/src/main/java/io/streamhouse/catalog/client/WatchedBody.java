package io.streamhouse.catalog.client;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The body of a cluster's answer. Unlike the JDK's own stream, a read of it ends when its server is gone. For one reader. */
final class WatchedBody extends InputStream implements HttpResponse.BodySubscriber<InputStream> {
    /** Without bytes it is the end, with its failure if it has one. */
    private record Piece(
            @Nullable List<ByteBuffer> bytes, @Nullable Throwable failure) {}

    private final ClusterCall call;
    private final BlockingQueue<Piece> pieces = new LinkedBlockingQueue<>();
    private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
    private final Deque<ByteBuffer> buffers = new ArrayDeque<>();
    private volatile @Nullable Piece end;

    WatchedBody(ClusterCall call) {
        this.call = call;
    }

    @Override
    public CompletionStage<InputStream> getBody() {
        return CompletableFuture.completedFuture(this);
    }

    @Override
    public void onSubscribe(Flow.Subscription given) {
        subscription.complete(given);
        given.request(2);
    }

    @Override
    public void onNext(List<ByteBuffer> bytes) {
        pieces.add(new Piece(bytes, null));
    }

    @Override
    public void onError(Throwable failure) {
        pieces.add(new Piece(null, failure));
    }

    @Override
    public void onComplete() {
        pieces.add(new Piece(null, null));
    }

    @Override
    public int read() throws IOException {
        ByteBuffer next = next();
        return next == null ? -1 : Byte.toUnsignedInt(next.get());
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        ByteBuffer next = next();
        if (next == null) {
            return -1;
        }
        int count = Math.min(length, next.remaining());
        next.get(bytes, offset, count);
        return count;
    }

    private @Nullable ByteBuffer next() throws IOException {
        while (true) {
            Piece last = end;
            if (last != null && last.failure() != null) {
                throw new IOException("The answer broke off", last.failure());
            }
            ByteBuffer first = buffers.peek();
            if (last != null || (first != null && first.hasRemaining())) {
                return first;
            }
            if (buffers.poll() == null) {
                receive();
            }
        }
    }

    private void receive() throws IOException {
        try {
            Piece piece = call.await(millis -> pieces.poll(millis, TimeUnit.MILLISECONDS));
            if (piece.bytes() == null) {
                end = piece;
            } else {
                buffers.addAll(piece.bytes());
                subscription.join().request(1);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while reading an answer");
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows the cancellation.
    public void close() {
        Piece closed = new Piece(null, new ClosedChannelException());
        // A whole answer leaves its connection for the next call.
        if (end == null && pieces.stream().allMatch(piece -> piece.bytes() != null)) {
            subscription.thenAccept(Flow.Subscription::cancel);
        }
        end = closed;
        pieces.add(closed);
    }
}
