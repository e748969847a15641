package io.streamhouse.server.http;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.server.listen.Leadership;
import io.streamhouse.sql.Cancellation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntUnaryOperator;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.InputStreamRequestContent;
import org.eclipse.jetty.client.InputStreamResponseListener;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes one request to the leader. It waits while there is none, and sends it again when that can do no harm. */
final class Forwarding {
    /** A server that does not lead answers a request with this header with 421, and does not pass it on again. */
    static final String MARK = "Streamhouse-Forwarded";

    static final ErrorResponses.Problem NO_LEADER = new ErrorResponses.Problem(
            ErrorCode.UNAVAILABLE,
            "No server leads at present",
            "Nothing was done. Try again; if it lasts, check that the servers reach the catalog's database and Fluss.");

    private static final ErrorResponses.Problem UNKNOWN = new ErrorResponses.Problem(
            ErrorCode.OUTCOME_UNKNOWN,
            "The leading server was lost while it had the request",
            "Look whether the change was made before you send it again.");
    private static final Logger LOG = LoggerFactory.getLogger(Forwarding.class);
    private static final Set<String> OF_ONE_CONNECTION =
            Set.of("connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade", "expect", "date");
    /** Of a request's body, to send it again, and of an answer, so that its client has seen none of one that breaks off. */
    private static final int KEPT_BYTES = 1 << 20;

    private static final int PIECE_BYTES = 64 << 10;
    /** A query may itself be what ends each leader. */
    private static final int MOST_LOSSES = 3;

    private static final Duration SLOW = Duration.ofSeconds(1);

    private enum Outcome {
        ANSWERED,
        NOT_RUN,
        LOST
    }

    private final HttpClient client;
    private final Strangers strangers;
    private final Leadership leadership;
    private final IntUnaryOperator leaderPort;
    private final Request request;
    private final Response response;
    private final Cancellation clientLeft = new Cancellation();
    private final ClientWatch watch;
    private byte[] kept = new byte[0];
    /** What follows the kept bytes of a long body. */
    private @Nullable InputStream rest;

    private volatile boolean begun;
    private final long arrivedNanos = System.nanoTime();
    private volatile boolean keeping = true;
    private volatile boolean sentWhole;
    private volatile boolean answered;

    Forwarding(
            HttpClient client,
            Strangers strangers,
            Leadership leadership,
            IntUnaryOperator leaderPort,
            Request request,
            Response response) {
        this.strangers = strangers;
        this.client = client;
        this.leadership = leadership;
        this.leaderPort = leaderPort;
        this.request = request;
        this.response = response;
        watch = new ClientWatch(request, clientLeft);
    }

    static HttpClient newClient() {
        QueuedThreadPool threads = new QueuedThreadPool(256, 2);
        threads.setName("forward");
        threads.setDaemon(true);
        HttpClient client = new HttpClient();
        client.setExecutor(threads);
        client.setScheduler(new ScheduledExecutorScheduler("forward-timer", true));
        client.setFollowRedirects(false);
        client.setUserAgentField(null);
        client.setDefaultRequestContentType(null);
        client.setHttpCookieStore(new HttpCookieStore.Empty());
        client.setMaxConnectionsPerDestination(256);
        client.setConnectTimeout(1_000);
        // Less than the leader's, so that it never closes a connection just as a request is sent on it.
        client.setIdleTimeout(30_000);
        return client;
    }

    void run(Callback callback) {
        request.addIdleTimeoutListener(timeout -> false);
        try {
            InputStream body = Content.Source.asInputStream(request);
            kept = body.readNBytes(KEPT_BYTES + 1);
            keeping = false;
            // From here on the leader judges the token, and ends the connection of a client without one.
            strangers.admit(request, response);
            if (kept.length > KEPT_BYTES) {
                rest = CloseShieldInputStream.wrap(body);
            } else {
                watch.start();
            }
            ErrorResponses.Problem problem = deliver();
            watch.stop();
            if (problem == null) {
                watch.afterResponse();
                callback.succeeded();
            } else {
                strangers.suspect(request, response);
                Router.refuse(request, response, problem.code().httpStatus(), problem, callback);
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            watch.stop();
            callback.failed(e);
        }
    }

    /**
     * Whether it waits for a slow client that may have no token, which only the leader can tell: for the start of the body,
     * or for the rest of one that the leader has answered without reading.
     */
    boolean waitsForStranger() {
        return System.nanoTime() - arrivedNanos > SLOW.toNanos() && (keeping || (answered && !sentWhole));
    }

    void disconnect() {
        request.getConnectionMetaData().getConnection().getEndPoint().close();
    }

    /** Returns null once the leader's answer has been sent. */
    private ErrorResponses.@Nullable Problem deliver() throws IOException, InterruptedException {
        long deadline = System.nanoTime() + Leadership.HOLD.toNanos();
        for (int losses = 0; !clientLeft.isCancelled(); Thread.sleep(Leadership.LOOK.toMillis())) {
            Lease.Holder holder =
                    leadership.holder().filter(Lease.Holder::serving).orElse(null);
            Outcome outcome = holder == null ? Outcome.NOT_RUN : send(holder);
            if (outcome == Outcome.ANSWERED) {
                return null;
            } else if (outcome == Outcome.LOST) {
                String path = Objects.requireNonNullElse(request.getHttpURI().getDecodedPath(), "");
                if (rest != null || !Repeatable.test(request.getMethod(), path, kept)) {
                    if (path.startsWith(Router.INTERNAL) || path.startsWith(EngineClient.PATH)) {
                        // Jobs and engines know what to do when a connection breaks, and take any error for a call that
                        // was not made.
                        disconnect();
                        throw new EofException("the leader was lost");
                    }
                    return UNKNOWN;
                } else if (++losses == MOST_LOSSES) {
                    return new ErrorResponses.Problem(
                            ErrorCode.UNAVAILABLE, UNKNOWN.message(), "Try again in a few seconds.");
                }
                deadline = System.nanoTime() + Leadership.HOLD.toNanos();
            }
            if ((rest != null && begun) || !leadership.isWorthWaiting() || System.nanoTime() - deadline > 0) {
                break;
            }
        }
        return NO_LEADER;
    }

    private Outcome send(Lease.Holder holder) throws IOException, InterruptedException {
        begun = false;
        answered = false;
        sentWhole = rest == null;
        org.eclipse.jetty.client.Request passed = copy(holder)
                .onRequestBegin(any -> begun = true)
                .onRequestSuccess(any -> sentWhole = true)
                .onResponseBegin(any -> answered = true);
        InputStreamResponseListener answer = new InputStreamResponseListener();
        AtomicBoolean ended = new AtomicBoolean();
        guard(passed, holder.epoch(), ended);
        boolean whole = false;
        try {
            passed.send(answer);
            org.eclipse.jetty.client.Response head = answer.get(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
            if (head.getStatus() == HttpStatus.MISDIRECTED_REQUEST_421) {
                return Outcome.NOT_RUN;
            }
            InputStream body = answer.getInputStream();
            byte[] start;
            try {
                // Other kinds are streams, whose every piece is wanted at once.
                boolean json = String.valueOf(head.getHeaders().get(HttpHeader.CONTENT_TYPE))
                        .startsWith(Exchange.JSON);
                start = body.readNBytes(json ? KEPT_BYTES : 0);
            } catch (IOException e) {
                throw new ExecutionException(e);
            }
            pass(head, start, body);
            whole = true;
            return Outcome.ANSWERED;
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("The leader at {} did not answer", holder.host(), e);
            return begun ? Outcome.LOST : Outcome.NOT_RUN;
        } finally {
            ended.set(true);
            if (!whole) {
                abort(passed);
            }
        }
    }

    private org.eclipse.jetty.client.Request copy(Lease.Holder holder) {
        return client.newRequest(holder.host(), leaderPort.applyAsInt(holder.port()))
                .method(request.getMethod())
                .path(request.getHttpURI().getPathQuery())
                .idleTimeout(0, TimeUnit.SECONDS)
                .headers(headers -> copy(request.getHeaders(), headers).put(MARK, "true"))
                .body(
                        rest == null
                                ? new BytesRequestContent((String) null, kept)
                                : new InputStreamRequestContent(
                                        null,
                                        new SequenceInputStream(new ByteArrayInputStream(kept), rest),
                                        new ByteBufferPool.Sized(client.getByteBufferPool(), false, PIECE_BYTES)));
    }

    private static HttpFields.Mutable copy(HttpFields from, HttpFields.Mutable to) {
        from.stream()
                .filter(field -> !OF_ONE_CONNECTION.contains(field.getLowerCaseName()))
                .forEach(to::add);
        return to;
    }

    /** Ends the wait for a leader that is frozen, and has the leader stop working for a client that has gone. */
    private void guard(org.eclipse.jetty.client.Request passed, long epoch, AtomicBoolean ended) {
        if (ended.get()) {
            return;
        }
        if (clientLeft.isCancelled() || leadership.isOver(epoch)) {
            abort(passed);
        } else {
            client.getScheduler().schedule(() -> guard(passed, epoch, ended), Leadership.LOOK.multipliedBy(2));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whoever waits for the answer learns of it.
    private static void abort(org.eclipse.jetty.client.Request passed) {
        passed.abort(new IOException("the answer is no longer waited for"));
    }

    private void pass(org.eclipse.jetty.client.Response head, byte[] start, InputStream body) throws IOException {
        response.setStatus(head.getStatus());
        copy(head.getHeaders(), response.getHeaders());
        if (head.getHeaders().contains(HttpHeader.CONNECTION, "close")) {
            strangers.suspect(request, response);
        } else if (rest != null) {
            // The leader may have answered before the end of the body.
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        if (head.getHeaders().contains(HttpHeader.CONTENT_LENGTH)) {
            // With the last byte the client has its answer, and may send its next request.
            watch.stop();
        }
        Content.Sink.write(response, false, ByteBuffer.wrap(start));
        byte[] piece = new byte[PIECE_BYTES];
        for (int read = body.read(piece); read >= 0; read = body.read(piece)) {
            Content.Sink.write(response, false, ByteBuffer.wrap(piece, 0, read));
        }
        watch.stop();
        Content.Sink.write(response, true, ByteBuffer.allocate(0));
    }
}
