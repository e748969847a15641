package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.redis.ArrayHeaderRedisMessage;
import io.netty.handler.codec.redis.BulkStringHeaderRedisMessage;
import io.netty.handler.codec.redis.BulkStringRedisContent;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.InlineCommandRedisMessage;
import io.netty.handler.codec.redis.LastBulkStringRedisContent;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.util.ReferenceCountUtil;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins the pieces that Netty's decoder gives into requests. Netty's aggregators would hold a command of any size. */
final class RequestDecoder extends SimpleChannelInboundHandler<RedisMessage> {
    static final int MOST_BYTES = 32 << 20;
    static final int BYTES_OF_A_WORD = 32;

    private static final int MOST_BYTES_OF_A_STRANGER = 16 << 10;
    private static final int LONGEST_LINE = 64 << 10;

    private final BooleanSupplier trusted;
    private List<byte[]> words = new ArrayList<>();
    private long wordsLeft;
    private long bytes;
    private long limit;

    /** Null while a command that is too large is passed over. */
    private @Nullable ByteBuffer word;

    private int wordLength;
    private long undecodedBytes;
    private boolean broken;

    RequestDecoder(BooleanSupplier trusted) {
        this.trusted = trusted;
    }

    /** Goes before Netty's decoder, which would wait for the end of a line for ever. */
    ChannelHandler guard() {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                if (broken) {
                    ReferenceCountUtil.release(message);
                    return;
                }
                undecodedBytes += ((ByteBuf) message).readableBytes();
                context.fireChannelRead(message);
                if (undecodedBytes > LONGEST_LINE) {
                    context.fireExceptionCaught(new DecoderException("a line is too long"));
                }
            }
        };
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, RedisMessage message) {
        undecodedBytes = 0;
        if (broken) {
            return;
        }
        if (wordsLeft == 0) {
            begin(context, message);
        } else if (message instanceof FullBulkStringRedisMessage empty && !empty.isNull()) {
            beginWord(0);
            endWord(context);
        } else if (message instanceof BulkStringHeaderRedisMessage header) {
            beginWord(header.bulkStringLength());
        } else if (message instanceof BulkStringRedisContent part && !(part instanceof FullBulkStringRedisMessage)) {
            if (word != null) {
                int length = part.content().readableBytes();
                if (word.remaining() < length) {
                    int grown = Math.min(wordLength, Math.max(2 * word.capacity(), word.position() + length));
                    word = ByteBuffer.allocate(grown).put(word.flip());
                }
                part.content().getBytes(part.content().readerIndex(), word.array(), word.position(), length);
                word.position(word.position() + length);
            }
            if (part instanceof LastBulkStringRedisContent) {
                endWord(context);
            }
        } else {
            fail(context, "the words of a command must be bulk strings");
        }
    }

    private void begin(ChannelHandlerContext context, RedisMessage message) {
        words = new ArrayList<>();
        bytes = 0;
        limit = trusted.getAsBoolean() ? MOST_BYTES : MOST_BYTES_OF_A_STRANGER;
        if (message instanceof ArrayHeaderRedisMessage header) {
            wordsLeft = Math.max(0, header.length());
        } else if (!(message instanceof InlineCommandRedisMessage inline)) {
            fail(context, "a command must be an array or a line of words");
        } else if (inline.content().contains("\"") || inline.content().contains("'")) {
            context.fireChannelRead(Request.refused(new RedisError("an inline command cannot have quotes"), false));
        } else if (!inline.content().isBlank()) {
            Stream.of(inline.content().strip().split("\\s+", -1)).forEach(each -> words.add(each.getBytes(UTF_8)));
            bytes = inline.content().length() + (long) BYTES_OF_A_WORD * words.size();
            end(context);
        }
    }

    private void beginWord(int length) {
        bytes += BYTES_OF_A_WORD + length;
        wordLength = length;
        // The length is only a claim, so a long word takes its memory as it arrives.
        word = bytes > limit ? null : ByteBuffer.allocate(Math.min(length, LONGEST_LINE));
    }

    private void endWord(ChannelHandlerContext context) {
        if (word != null) {
            words.add(word.array());
            word = null;
        }
        if (--wordsLeft == 0) {
            end(context);
        }
    }

    private void end(ChannelHandlerContext context) {
        List<byte[]> whole = words;
        words = List.of();
        if (bytes <= limit) {
            context.fireChannelRead(new Request(new Arguments(whole), bytes, null, false));
        } else if (limit == MOST_BYTES) {
            context.fireChannelRead(
                    Request.refused(new RedisError("a command has at most " + (MOST_BYTES >> 20) + " MiB"), false));
        } else {
            context.fireChannelRead(Request.refused(new RedisError("NOAUTH", "Authentication required."), false));
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof DecoderException) {
            fail(context, "this is not RESP, whose lines end in CR LF and have at most 64 KiB");
        } else {
            context.fireExceptionCaught(cause);
        }
    }

    private void fail(ChannelHandlerContext context, String why) {
        if (!broken) {
            broken = true;
            context.fireChannelRead(Request.refused(new RedisError("Protocol error: " + why), true));
        }
    }
}
