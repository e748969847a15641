package io.streamhouse.server.flight;

import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Hangs up on connections that make no call with a valid token in time. gRPC has no way to, so this holds their channels. */
final class Strangers implements ServerInterceptor {
    private final Duration limit;
    private final Predicate<Metadata> signsIn;
    /** By the two ends of the connection. */
    private final Map<List<SocketAddress>, Future<?>> deadlines = new ConcurrentHashMap<>();

    Strangers(Duration limit, Predicate<Metadata> signsIn) {
        this.limit = limit;
        this.signsIn = signsIn;
    }

    /** The channel to listen with, whose messages are the connections that it accepts. */
    ServerChannel newListener() {
        ServerChannel listener = new NioServerSocketChannel();
        listener.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object accepted) {
                watch(context, (Channel) accepted);
                context.fireChannelRead(accepted);
            }
        });
        return listener;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing follows a close.
    private void watch(ChannelHandlerContext listener, Channel client) {
        List<SocketAddress> ends = Arrays.asList(client.localAddress(), client.remoteAddress());
        // From the first handler on, since gRPC's own would wait for the calls that are open.
        Runnable hangUp =
                () -> Optional.ofNullable(client.pipeline().firstContext()).ifPresent(first -> first.close());
        Future<?> deadline = listener.executor().schedule(hangUp, limit.toNanos(), TimeUnit.NANOSECONDS);
        deadlines.put(ends, deadline);
        client.closeFuture().addListener(closed -> {
            deadline.cancel(false);
            deadlines.remove(ends, deadline);
        });
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        Future<?> deadline = deadlines.get(Arrays.asList(
                call.getAttributes().get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR),
                call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR)));
        if (deadline != null && !deadline.isDone() && signsIn.test(headers)) {
            deadline.cancel(false);
        }
        return next.startCall(call, headers);
    }
}
