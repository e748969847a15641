package io.streamhouse.server.http;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.server.listen.Leadership;
import io.streamhouse.server.routes.Metrics;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Stands before the routes of one of several servers. It answers for the server itself, and gets all else to the leader. */
final class Front extends Handler.Wrapper {
    /** Each takes a thread. The rest are left to probes, and to what this server runs once it has taken over. */
    static final int MOST_PASSED = 200;

    private static final Duration DRAIN = Duration.ofSeconds(5);

    private static final ErrorResponses.Problem STARTING =
            new ErrorResponses.Problem(ErrorCode.UNAVAILABLE, "The server is starting", "Try again in a few seconds.");

    private final Strangers strangers;
    private final Leadership leadership;
    private final IntUnaryOperator leaderPort;
    private final HttpClient client = Forwarding.newClient();
    private final AtomicInteger underWay = new AtomicInteger();
    private final AtomicInteger statements = new AtomicInteger();
    /** The oldest first. */
    private final Queue<Forwarding> passing = new ConcurrentLinkedQueue<>();

    private volatile boolean stopping;

    Front(Router routes, Strangers strangers, Leadership leadership, IntUnaryOperator leaderPort) {
        super(routes);
        this.strangers = strangers;
        this.leadership = leadership;
        this.leaderPort = leaderPort;
        addBean(client);
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        // Its start adds these, and they would act on answers that are the client's.
        client.getContentDecoderFactories().clear();
        client.getProtocolHandlers().clear();
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        strangers.suspect(request, response);
        String path = Objects.requireNonNullElse(request.getHttpURI().getDecodedPath(), "");
        boolean here = leadership.servesHere() && !stopping;
        if (path.equals(Router.LIVE)) {
            return super.handle(request, response, callback);
        } else if (path.equals(Router.HEALTH)) {
            health(request, response, callback);
            return true;
        } else if (path.equals("/metrics") && !here) {
            response.getHeaders().put(HttpHeader.CONTENT_TYPE, Metrics.CONTENT_TYPE);
            Content.Sink.write(response, true, Metrics.ofServer(false), callback);
            return true;
        }
        // Neither the long polls of jobs nor subscriptions end by themselves.
        int weight = path.startsWith("/v1/") && !request.getHeaders().contains(HttpHeader.ACCEPT, "text/event-stream")
                ? 1
                : 0;
        int others = underWay.getAndIncrement();
        statements.addAndGet(weight);
        try {
            if (here) {
                return super.handle(request, response, callback);
            } else if (request.getHeaders().contains(Forwarding.MARK)) {
                Router.refuse(request, response, HttpStatus.MISDIRECTED_REQUEST_421, unready(), callback);
            } else if (stopping || (others >= MOST_PASSED && !makeRoom())) {
                Router.refuse(
                        request, response, ErrorCode.UNAVAILABLE.httpStatus(), stopping ? unready() : full(), callback);
            } else {
                pass(new Forwarding(client, strangers, leadership, leaderPort, request, response), callback);
            }
            return true;
        } finally {
            underWay.decrementAndGet();
            statements.addAndGet(-weight);
        }
    }

    private void pass(Forwarding forwarding, Callback callback) {
        passing.add(forwarding);
        try {
            forwarding.run(callback);
        } finally {
            passing.remove(forwarding);
        }
    }

    /** Slow clients without a token must not keep the others out. */
    private boolean makeRoom() {
        Optional<Forwarding> slow =
                passing.stream().filter(Forwarding::waitsForStranger).findFirst();
        // Another request may have taken that place meanwhile.
        if (slow.isPresent() && !passing.remove(slow.get())) {
            return makeRoom();
        }
        slow.ifPresent(Forwarding::disconnect);
        return slow.isPresent();
    }

    /** It stays ready through a take-over, or no request would come to be held. */
    private void health(Request request, Response response, Callback callback) {
        if (stopping || !leadership.isReady()) {
            Router.refuse(
                    request,
                    response,
                    ErrorCode.UNAVAILABLE.httpStatus(),
                    stopping || !leadership.isWorthWaiting() ? unready() : STARTING,
                    callback);
            return;
        }
        Map<String, Object> health = new LinkedHashMap<>();
        health.put("status", "ready");
        health.put("role", leadership.servesHere() ? "leader" : "standby");
        leadership.holder().filter(Lease.Holder::serving).ifPresent(holder -> {
            health.put("leader", holder.host());
            health.put("epoch", holder.epoch());
        });
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, Exchange.JSON);
        Content.Sink.write(response, true, Json.write(health), callback);
    }

    private ErrorResponses.Problem unready() {
        return stopping
                ? new ErrorResponses.Problem(
                        ErrorCode.UNAVAILABLE, "The server is stopping", "Nothing was done. Try another.")
                : Forwarding.NO_LEADER;
    }

    private static ErrorResponses.Problem full() {
        return new ErrorResponses.Problem(
                ErrorCode.UNAVAILABLE,
                "This server has " + MOST_PASSED + " requests that wait for the leader",
                "Nothing was done. Try again in a few seconds.");
    }

    /** Takes no more requests, and gives those under way a moment to end. */
    void drain() {
        if (stopping) {
            return;
        }
        stopping = true;
        // A write that a standby sent just as the port closed would have an unknown outcome.
        long earliest = System.nanoTime() + leadership.withdraw().toNanos();
        long latest = System.nanoTime() + DRAIN.toNanos();
        while (System.nanoTime() - (statements.get() > 0 ? latest : earliest) < 0) {
            LockSupport.parkNanos(Leadership.LOOK.toNanos());
        }
    }
}
