package io.streamhouse.server.redis;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.redis.RedisDecoder;
import io.streamhouse.server.fuzz.Target;
import java.util.List;

/** Redis commands as they arrive, in two pieces, from a client that has logged in. */
public final class RequestTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "*5\r\n$4\r\nXADD\r\n$1\r\ns\r\n$3\r\n1-1\r\n$0\r\n\r\n$2\r\n-7\r\n",
                "PING  a\r\n*0\r\n*-1\r\n",
                "*1\r\n$33000000\r\nx");
    }

    @Override
    public void run(byte[] input) {
        RequestDecoder requests = new RequestDecoder(() -> true);
        EmbeddedChannel channel = new EmbeddedChannel(requests.guard(), new RedisDecoder(true), requests);
        int half = input.length / 2;
        channel.writeInbound(Unpooled.copiedBuffer(input, 0, half));
        channel.writeInbound(Unpooled.copiedBuffer(input, half, input.length - half));
        for (Request request = channel.readInbound(); request != null; request = channel.readInbound()) {
            for (int at = 0; at < request.words().size(); at++) {
                try {
                    request.words().shown(at);
                    request.words().number(at, "not a number");
                } catch (RedisError refusal) {
                    // The word is not a number.
                }
            }
        }
        channel.finishAndReleaseAll();
    }
}
