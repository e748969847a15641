package io.streamhouse.server.listen;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.streamhouse.catalog.service.lease.Lease;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's connection through a {@link Relay}. Only the relay's one thread uses it. */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails closes its channel.
final class Passage extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(Passage.class);
    private static final int CONNECT_MILLIS = 1_000;
    private static final int MOST_UNANSWERED_BYTES = 64 << 10;

    private final SocketChannel client;
    private final Leadership leadership;
    private final NameLookup names;
    private final IntUnaryOperator target;
    /** What the client has sent, for as long as another leader could be given it instead. */
    private @Nullable ByteArrayOutputStream unanswered = new ByteArrayOutputStream();

    private final boolean greets;
    private @Nullable SocketChannel leader;
    private long epoch;

    Passage(SocketChannel client, Leadership leadership, NameLookup names, IntUnaryOperator target, boolean greets) {
        this.client = client;
        this.leadership = leadership;
        this.names = names;
        this.target = target;
        this.greets = greets;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        connect(System.nanoTime() + Leadership.HOLD.toNanos());
    }

    private void connect(long deadlineNanos) {
        Lease.Holder holder = leadership.holder().filter(Lease.Holder::serving).orElse(null);
        if (holder == null) {
            connectLater(deadlineNanos);
            return;
        }
        names.find(holder.host())
                .thenAcceptAsync(
                        found -> found.ifPresentOrElse(
                                address -> connect(holder, address, deadlineNanos), () -> connectLater(deadlineNanos)),
                        client.eventLoop());
    }

    private void connect(Lease.Holder holder, InetAddress address, long deadlineNanos) {
        ChannelFuture connecting = new Bootstrap()
                .group(client.eventLoop())
                .channel(NioSocketChannel.class)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.SO_KEEPALIVE, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_MILLIS)
                .handler(new FromLeader())
                .connect(address, target.applyAsInt(holder.port()));
        connecting.addListener(done -> {
            if (!done.isSuccess()) {
                connectLater(deadlineNanos);
            } else if (!client.isOpen() || unanswered == null) {
                connecting.channel().close();
            } else {
                epoch = holder.epoch();
                leader = (SocketChannel) connecting.channel();
                leader.writeAndFlush(Unpooled.wrappedBuffer(unanswered.toByteArray()));
                unanswered = greets ? unanswered : null;
                client.config().setAutoRead(true);
            }
        });
    }

    private void connectLater(long deadlineNanos) {
        if (client.isOpen() && leadership.isWorthWaiting() && System.nanoTime() - deadlineNanos < 0) {
            client.eventLoop().schedule(() -> connect(deadlineNanos), Leadership.LOOK.toNanos(), TimeUnit.NANOSECONDS);
        } else {
            client.close();
        }
    }

    /** A leader that is frozen or cut off closes nothing by itself. */
    void watch() {
        SocketChannel old = leader;
        if (old == null) {
            return;
        }
        if (leadership.isOver(epoch) && unanswered != null) {
            leader = null;
            old.close();
            client.config().setAutoRead(false);
            connect(System.nanoTime() + Leadership.HOLD.toNanos());
        } else if (leadership.isOver(epoch)
                || (!leadership.isWorthWaiting()
                        && leadership.holder().filter(Lease.Holder::serving).isEmpty())) {
            client.close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (unanswered != null && unanswered.size() + bytes.readableBytes() <= MOST_UNANSWERED_BYTES) {
            unanswered.writeBytes(ByteBufUtil.getBytes(bytes));
        } else {
            unanswered = null;
        }
        if (leader != null) {
            leader.writeAndFlush(bytes);
        } else {
            bytes.release();
            if (unanswered == null) {
                client.close();
            }
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (leader != null) {
            leader.config().setAutoRead(client.isWritable());
        }
    }

    /** A client may stop sending and still want its answers. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            unanswered = null;
            SocketChannel to = leader;
            if (to == null) {
                client.close();
            } else {
                to.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> to.shutdownOutput());
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (leader != null) {
            leader.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        LOG.debug("A client's connection broke", failure);
        client.close();
    }

    private final class FromLeader extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            unanswered = null;
            client.writeAndFlush(message);
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            if (context.channel().equals(leader)) {
                client.config().setAutoRead(context.channel().isWritable());
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            if (context.channel().equals(leader)) {
                unanswered = null;
                client.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            LOG.debug("A connection to the leader broke", failure);
            context.close();
        }
    }
}
