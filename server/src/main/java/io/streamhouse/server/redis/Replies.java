package io.streamhouse.server.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.streamhouse.server.streams.StreamId;
import java.util.List;

/**
 * Writes replies in RESP2 or RESP3; Netty's encoder has only the first. A reply is a number, bytes, a string, an id, an error, a
 * list of replies, or one of the types here.
 */
final class Replies {
    static final Status OK = new Status("OK");

    record Status(String text) {}

    enum Nothing {
        STRING,
        ARRAY
    }

    /** Names and values in turn: a map, or in RESP2 a flat list. */
    record Fields(List<?> items) {
        static Fields of(Object... items) {
            return new Fields(List.of(items));
        }
    }

    /** Lists of a key and its entries: a map, or in RESP2 as they are. */
    record ByKey(List<List<Object>> pairs) {}

    private Replies() {}

    static void write(Object reply, boolean resp3, ByteBuf out) {
        if (reply instanceof StreamId || reply instanceof String) {
            write(reply.toString().getBytes(ISO_8859_1), resp3, out);
        } else if (reply instanceof byte[] bytes) {
            line('$', Integer.toString(bytes.length), out);
            out.writeBytes(bytes).writeByte('\r').writeByte('\n');
        } else if (reply instanceof Number) {
            line(':', reply.toString(), out);
        } else if (reply instanceof List<?> items) {
            line('*', Integer.toString(items.size()), out);
            items.forEach(item -> write(item, resp3, out));
        } else if (reply instanceof Status status) {
            line('+', status.text(), out);
        } else if (reply instanceof RedisError error) {
            line('-', String.valueOf(error.getMessage()).replace('\r', ' ').replace('\n', ' '), out);
        } else if (reply instanceof Nothing nothing) {
            line(resp3 ? '_' : nothing == Nothing.STRING ? '$' : '*', resp3 ? "" : "-1", out);
        } else if (reply instanceof ByKey byKey) {
            write(
                    resp3
                            ? new Fields(
                                    byKey.pairs().stream().flatMap(List::stream).toList())
                            : byKey.pairs(),
                    resp3,
                    out);
        } else {
            List<?> items = ((Fields) reply).items();
            line(resp3 ? '%' : '*', Integer.toString(resp3 ? items.size() / 2 : items.size()), out);
            items.forEach(item -> write(item, resp3, out));
        }
    }

    private static void line(char type, String text, ByteBuf out) {
        out.writeByte(type).writeCharSequence(text, ISO_8859_1);
        out.writeByte('\r').writeByte('\n');
    }
}
