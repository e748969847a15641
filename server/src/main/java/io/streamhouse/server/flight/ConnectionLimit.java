package io.streamhouse.server.flight;

import io.grpc.Attributes;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Answers every call of a connection that is one too many with a refusal. Past twice the limit, it hangs up instead. */
final class ConnectionLimit extends ServerTransportFilter implements ServerInterceptor {
    private static final Attributes.Key<Boolean> ADMITTED = Attributes.Key.create("admitted");

    private final int most;
    private final AtomicInteger admitted = new AtomicInteger();
    private final AtomicInteger refused = new AtomicInteger();

    ConnectionLimit(int most) {
        this.most = most;
    }

    @Override
    public Attributes transportReady(Attributes attributes) {
        boolean admits = take(admitted);
        if (!admits && !take(refused)) {
            throw refusal().asRuntimeException();
        }
        return attributes.toBuilder().set(ADMITTED, admits).build();
    }

    @Override
    public void transportTerminated(@Nullable Attributes attributes) {
        Boolean admits = attributes == null ? null : attributes.get(ADMITTED);
        if (admits != null) {
            (admits ? admitted : refused).decrementAndGet();
        }
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        if (Boolean.TRUE.equals(call.getAttributes().get(ADMITTED))) {
            return next.startCall(call, headers);
        }
        call.close(refusal(), new Metadata());
        return new ServerCall.Listener<>() {};
    }

    private boolean take(AtomicInteger count) {
        return count.getAndUpdate(now -> Math.min(most, now + 1)) < most;
    }

    private Status refusal() {
        return Status.RESOURCE_EXHAUSTED.withDescription(
                "There are " + most + " connections already. Connect again when some have closed.");
    }
}
