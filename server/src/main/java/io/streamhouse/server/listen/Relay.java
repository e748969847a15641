package io.streamhouse.server.listen;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;

/** A port whose connections are passed to the leader byte for byte, with their TLS. They end with its lead. */
@SuppressWarnings("FutureReturnValueIgnored") // The watch ends with the loop.
public final class Relay implements AutoCloseable {
    /** Beyond the limit of each protocol, which the leader holds its clients to. */
    private static final int MOST_CONNECTIONS = 1_100;

    private static final long WATCH_MILLIS = 200;

    private final EventLoopGroup loop = new NioEventLoopGroup(1, new DefaultThreadFactory("relay", true));
    private final Set<Passage> passages = new HashSet<>();
    private final NameLookup names = new NameLookup();
    private int port;

    private Relay() {}

    /**
     * Listens on the port, or with zero, on a free one.
     *
     * @param target the leader's port, from the first of its ports
     * @param greets whether the leader answers on a new connection before it does anything for it
     */
    public static Relay start(
            Listening listening,
            int port,
            String what,
            Leadership leadership,
            IntUnaryOperator target,
            boolean greets) {
        Relay relay = new Relay();
        ChannelFuture bound = new ServerBootstrap()
                .group(relay.loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel client) {
                        relay.accept(client, new Passage(client, leadership, relay.names, target, greets));
                    }
                })
                .bind(listening.at(port))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            relay.close();
            throw listening.cannotListen(port, what, bound.cause());
        }
        relay.port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
        relay.loop.scheduleWithFixedDelay(
                () -> List.copyOf(relay.passages).forEach(Passage::watch),
                WATCH_MILLIS,
                WATCH_MILLIS,
                TimeUnit.MILLISECONDS);
        return relay;
    }

    private void accept(SocketChannel client, Passage passage) {
        if (passages.size() >= MOST_CONNECTIONS) {
            client.close();
            return;
        }
        passages.add(passage);
        client.closeFuture().addListener(closed -> passages.remove(passage));
        client.pipeline().addLast(passage);
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        names.close();
    }
}
