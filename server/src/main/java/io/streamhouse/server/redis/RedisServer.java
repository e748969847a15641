package io.streamhouse.server.redis;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.listen.Credentials;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.listen.Tls;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.sql.SqlService;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** The Redis protocol on its port. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing follows a close.
public final class RedisServer implements AutoCloseable {
    private static final int MOST_CONNECTIONS = 1000;

    /** Some clients send a whole pipeline before they read any reply. */
    private static final WriteBufferWaterMark UNREAD_BYTES = new WriteBufferWaterMark(16 << 20, 32 << 20);

    private final EventLoopGroup loop = new NioEventLoopGroup(1, new DefaultThreadFactory("redis-io", true));
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(null, task, "redis", SqlService.STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    });
    private final Semaphore places = new Semaphore(MOST_CONNECTIONS);
    private final Streams streams;
    private final Function<String, Optional<Principal>> tokens;
    private final Duration toSignIn;
    private final Keys keys;
    private final Waits waits;
    private final Shares shares;
    private long lastId;
    private int port;

    private RedisServer(Streams streams, Function<String, Optional<Principal>> tokens, Duration toSignIn) {
        this.toSignIn = toSignIn;
        this.streams = streams;
        this.tokens = tokens;
        shares = new Shares(MOST_CONNECTIONS, "connections", streams.catalog().guard()::hasShare);
        keys = new Keys(streams);
        waits = new Waits(streams.catalog().store(), threads);
    }

    /** Listens on the port, or with zero, on a free one. */
    public static RedisServer start(
            Listening listening, int port, Streams streams, Function<String, Optional<Principal>> tokens) {
        return start(listening, port, streams, tokens, Credentials.DEADLINE);
    }

    static RedisServer start(
            Listening listening,
            int port,
            Streams streams,
            Function<String, Optional<Principal>> tokens,
            Duration toSignIn) {
        RedisServer server = new RedisServer(streams, tokens, toSignIn);
        ChannelFuture bound = new ServerBootstrap()
                .group(server.loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNREAD_BYTES)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        server.accept(channel, listening.tls());
                    }
                })
                .bind(listening.at(port))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            server.close();
            throw listening.cannotListen(port, "the Redis protocol", bound.cause());
        }
        server.port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        return server;
    }

    public int port() {
        return port;
    }

    private void accept(Channel channel, @Nullable Tls tls) {
        if (tls != null) {
            SSLEngine engine = tls.context().createSSLEngine();
            engine.setUseClientMode(false);
            channel.pipeline().addLast(new SslHandler(engine));
        }
        if (!places.tryAcquire()) {
            ByteBuf refusal = Unpooled.buffer();
            Replies.write(new RedisError("max number of clients reached"), false, refusal);
            channel.writeAndFlush(refusal).addListener(ChannelFutureListener.CLOSE);
            return;
        }
        channel.closeFuture().addListener(closed -> places.release());
        AtomicReference<Shares.Place> held = new AtomicReference<>(Shares.Place.NONE);
        Login login = new Login(++lastId, tokens, principal -> admit(channel, held, principal));
        channel.closeFuture()
                .addListener(closed -> held.getAndSet(Shares.Place.NONE).close());
        Connection connection = new Connection(
                channel, threads, login, toSignIn, out -> new Conversation(streams, keys, waits, login, out));
        RequestDecoder requests = new RequestDecoder(connection::isTrusted);
        channel.pipeline().addLast(requests.guard(), new RedisDecoder(true), requests, connection);
    }

    /** A connection counts for whoever last logged in on it. One too many is closed, once it has had time to be told. */
    private void admit(Channel channel, AtomicReference<Shares.Place> held, Principal principal) {
        held.getAndSet(Shares.Place.NONE).close();
        try {
            held.set(shares.take(principal));
        } catch (StreamhouseException e) {
            channel.eventLoop().schedule(() -> channel.close(), 1, TimeUnit.SECONDS);
            throw new RedisError("max number of clients reached: " + e.getMessage());
        }
        if (!channel.isOpen()) {
            held.getAndSet(Shares.Place.NONE).close();
        }
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        threads.shutdownNow();
    }
}
