package io.streamhouse.server.redis;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands a client's requests from Netty's thread to one that may wait, as many at a time as have arrived. */
@SuppressWarnings("FutureReturnValueIgnored") // A write or a close that fails leaves the channel closed.
final class Connection extends SimpleChannelInboundHandler<Request> {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int MOST_WAITING_BYTES = 2 << 20;

    private final Channel channel;
    private final Executor threads;
    private final Login login;
    private final Duration toSignIn;
    private final Conversation conversation;
    private boolean trusted;

    // Guarded by this.
    private List<Request> waiting = new ArrayList<>();
    private long waitingBytes;
    private boolean running;
    private boolean ended;

    Connection(
            Channel channel,
            Executor threads,
            Login login,
            Duration toSignIn,
            Function<Consumer<ByteBuf>, Conversation> conversation) {
        this.toSignIn = toSignIn;
        this.channel = channel;
        this.threads = threads;
        this.login = login;
        this.conversation = conversation.apply(bytes -> {
            ChannelFuture written = channel.writeAndFlush(bytes);
            if (!channel.isWritable()) {
                written.awaitUninterruptibly();
            }
        });
    }

    /** Whether the client has sent a valid token, which may not have been answered yet. For Netty's thread. */
    boolean isTrusted() {
        return trusted;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        var limit = context.executor()
                .schedule(
                        () -> {
                            if (!login.hasSignedIn()) {
                                channel.close();
                            }
                        },
                        toSignIn.toNanos(),
                        TimeUnit.NANOSECONDS);
        channel.closeFuture().addListener(closed -> limit.cancel(false));
    }

    @Override
    protected synchronized void channelRead0(ChannelHandlerContext context, Request request) {
        trusted = trusted || login.isProvedBy(request.words());
        waiting.add(request);
        waitingBytes += request.bytes();
        if (waitingBytes > MOST_WAITING_BYTES) {
            channel.config().setAutoRead(false);
        }
    }

    @Override
    public synchronized void channelReadComplete(ChannelHandlerContext context) {
        if (!running && (ended || !waiting.isEmpty())) {
            running = true;
            threads.execute(this::work);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            channelInactive(context);
        }
    }

    /** What the client has sent is still run, as in Redis. */
    @Override
    public synchronized void channelInactive(ChannelHandlerContext context) {
        ended = true;
        conversation.leave();
        channelReadComplete(context);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("A Redis connection broke", cause);
        channel.close();
    }

    private void work() {
        try {
            for (List<Request> batch = take(); batch != null; batch = take()) {
                if (batch.isEmpty() || !conversation.answer(batch)) {
                    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
                    return;
                }
            }
        } catch (RuntimeException | Error e) {
            LOG.warn("A Redis connection failed, and was closed", e);
            channel.close();
        }
    }

    /** Null to pause until more arrives, and empty if nothing will. */
    private synchronized @Nullable List<Request> take() {
        if (waiting.isEmpty() && !ended) {
            running = false;
            return null;
        }
        List<Request> batch = waiting;
        waiting = new ArrayList<>();
        waitingBytes = 0;
        channel.config().setAutoRead(true);
        return batch;
    }
}
