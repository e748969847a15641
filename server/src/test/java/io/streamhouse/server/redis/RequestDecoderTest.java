package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.redis.RedisDecoder;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

final class RequestDecoderTest {
    private static List<Request> decode(String text, int pieceBytes, boolean trusted) {
        RequestDecoder requests = new RequestDecoder(() -> trusted);
        EmbeddedChannel channel = new EmbeddedChannel(requests.guard(), new RedisDecoder(true), requests);
        for (int at = 0; at < text.length(); at += pieceBytes) {
            channel.writeInbound(
                    Unpooled.copiedBuffer(text.substring(at, Math.min(text.length(), at + pieceBytes)), ISO_8859_1));
        }
        return channel.inboundMessages().stream().map(Request.class::cast).toList();
    }

    private static String encode(List<String> words) {
        return words.stream()
                .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
                .collect(Collectors.joining("", "*" + words.size() + "\r\n", ""));
    }

    private static List<String> words(Request request) {
        return IntStream.range(0, request.words().size())
                .mapToObj(request.words()::text)
                .toList();
    }

    @Property(seed = "1", tries = 200)
    void commandsArriveWholeHoweverTheyAreCut(
            @ForAll @Size(max = 5)
                    List<
                                    @Size(min = 1, max = 5) List<
                                            @StringLength(max = 12) @Chars({'a', '\r', '\n', '$', '\u00ff'}) String>>
                            commands,
            @ForAll @IntRange(min = 1, max = 40) int pieceBytes) {
        String text = commands.stream().map(RequestDecoderTest::encode).collect(Collectors.joining());
        assertThat(decode(text, pieceBytes, true).stream()
                        .map(RequestDecoderTest::words)
                        .toList())
                .isEqualTo(commands);
    }

    @Example
    void aLongWordArrivesWhole() {
        List<String> command = List.of("ECHO", "abc".repeat(100_001));
        assertThat(words(decode(encode(command), 50_000, true).get(0))).isEqualTo(command);
    }

    @Example
    void aCommandThatIsTooLargeIsPassedOver() {
        List<Request> requests =
                decode(encode(List.of("ECHO", "x".repeat(200_000), "")) + "PING  a\r\n", 65_536, false);
        assertThat(requests.get(0).refusal()).hasMessageStartingWith("NOAUTH");
        assertThat(words(requests.get(1))).containsExactly("PING", "a");
    }

    @Example
    void whatIsNotRespEndsTheConversation() {
        for (String text : List.of(
                "*x\r\n", "*1\r\n$-1\r\n", "*1\r\n:1\r\n", "*1\r\n$1\r\nabc\r\n", "+a\r\n", "*" + "1".repeat(70_000))) {
            assertThat(decode("PING\r\n" + text + "PING\r\n".repeat(text.length() < 100 ? 1 : 0), 1000, true))
                    .extracting(Request::last)
                    .containsExactly(false, true);
        }
    }
}
