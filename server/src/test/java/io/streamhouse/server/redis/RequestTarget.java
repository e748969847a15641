package io.streamhouse.server.redis;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.redis.RedisDecoder;
import io.streamhouse.server.fuzz.Target;
import java.util.List;
import java.util.stream.IntStream;

/** Redis commands as they arrive, in two pieces, from a client that has logged in. */
public final class RequestTarget implements Target {
    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "*5\r\n$4\r\nXADD\r\n$1\r\ns\r\n$3\r\n1-1\r\n$0\r\n\r\n$2\r\n-7\r\n",
                "PING  a\r\n*0\r\n*-1\r\n",
                "XADD s NOMKSTREAM MINID ~ 5-1 LIMIT 9 *\r\nXRANGE s (18446744073709551615-0 +\r\n",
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
            Arguments words = request.words();
            attempt(() -> Trim.parse(words, true).check(true));
            attempt(() -> Trim.parse(words, false).check(false));
            IntStream.range(0, words.size()).forEach(at -> {
                attempt(() -> words.number(at));
                attempt(() -> words.id(at));
                attempt(() -> words.start(at));
                attempt(() -> words.end(at));
            });
        }
        channel.finishAndReleaseAll();
    }

    private static void attempt(Runnable parse) {
        try {
            parse.run();
        } catch (RedisError refusal) {
            // The words are not of that form.
        }
    }
}
