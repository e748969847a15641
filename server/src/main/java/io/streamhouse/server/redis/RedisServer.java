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
import io.netty.util.concurrent.DefaultThreadFactory;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.tables.Streams;
import io.streamhouse.sql.SqlService;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The Redis protocol on a loopback port. */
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
    private final Keys keys;
    private final Waits waits;
    private long lastId;

    private RedisServer(Streams streams, Function<String, Optional<Principal>> tokens) {
        this.streams = streams;
        this.tokens = tokens;
        keys = new Keys(streams);
        waits = new Waits(streams.catalog().store(), threads);
    }

    public static RedisServer start(int port, Streams streams, Function<String, Optional<Principal>> tokens) {
        RedisServer server = new RedisServer(streams, tokens);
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
                        server.accept(channel);
                    }
                })
                .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            server.close();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "Port " + port + ", for the Redis protocol, is in use",
                    "Stop what uses it, or choose other ports with --port.",
                    bound.cause());
        }
        return server;
    }

    private void accept(Channel channel) {
        if (!places.tryAcquire()) {
            ByteBuf refusal = Unpooled.buffer();
            Replies.write(new RedisError("max number of clients reached"), false, refusal);
            channel.writeAndFlush(refusal).addListener(ChannelFutureListener.CLOSE);
            return;
        }
        channel.closeFuture().addListener(closed -> places.release());
        Login login = new Login(++lastId, tokens);
        Connection connection =
                new Connection(channel, threads, login, out -> new Conversation(streams, keys, waits, login, out));
        RequestDecoder requests = new RequestDecoder(connection::isTrusted);
        channel.pipeline().addLast(requests.guard(), new RedisDecoder(true), requests, connection);
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        threads.shutdownNow();
    }
}
