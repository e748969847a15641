package io.streamhouse.connectors.cdc.kafka.message;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Reads messages. It never fails: what it cannot read is an event too. For one thread. */
public final class Decoder {
    public static final int MOST_MESSAGE_BYTES = 16 << 20;

    private final Format format;
    private final Envelopes values = new Envelopes();
    private final Envelopes keys = new Envelopes();

    public Decoder(Format format) {
        this.format = format;
    }

    public Event decode(ConsumerRecord<byte[], byte[]> message) {
        try {
            List<Field> key = key(message.key());
            Envelopes.Opened value = message.value() == null ? null : values.open(text(message.value()));
            if (value == null || value.payload() == null) {
                return Event.plain(Event.Kind.TOMBSTONE, List.of(), key);
            }
            if (!(value.payload() instanceof Map<?, ?> object)) {
                throw new UnfitException("not a JSON object");
            }
            return format == Format.JSON
                    ? Event.plain(Event.Kind.PUT, value.schema().describe(object), key)
                    : change(message, object, value.schema(), key);
        } catch (UnfitException e) {
            return Event.malformed(e.reason());
        }
    }

    private static String text(byte[] bytes) {
        if (bytes.length > MOST_MESSAGE_BYTES) {
            throw new UnfitException(
                    "its " + bytes.length + " bytes are over the limit of " + (MOST_MESSAGE_BYTES >> 20) + " MiB");
        }
        String text = JsonText.utf8(bytes);
        if (text == null) {
            throw new UnfitException("not JSON: it is not UTF-8");
        }
        return text;
    }

    /** A key may be anything, so one that cannot be read is a fault only where it is needed. */
    private List<Field> key(byte @Nullable [] bytes) {
        String text = bytes == null || bytes.length > MOST_MESSAGE_BYTES ? null : JsonText.utf8(bytes);
        if (text == null) {
            return List.of();
        }
        try {
            if (!text.stripLeading().startsWith("{") && !text.startsWith("\"")) {
                return List.of(new Field("", text, null));
            }
            Envelopes.Opened key = keys.open(text);
            if (key.payload() instanceof Map<?, ?> object) {
                return key.schema().describe(object);
            }
            return key.payload() == null ? List.of() : List.of(new Field("", key.payload(), null));
        } catch (UnfitException e) {
            return List.of(new Field("", text, null));
        }
    }

    private Event change(
            ConsumerRecord<byte[], byte[]> message, Map<?, ?> envelope, ConnectSchema schema, List<Field> key) {
        if (!(envelope.get("op") instanceof String op)) {
            throw new UnfitException("not a Debezium change event: it has no op");
        }
        Event.Kind kind =
                switch (op) {
                    case "c", "r", "u" -> Event.Kind.PUT;
                    case "d" -> Event.Kind.DELETE;
                    case "t" -> Event.Kind.TRUNCATE;
                    default ->
                        throw new UnfitException(
                                "the op " + Values.brief(requireNonNull(op)) + " is none of c, r, u, d and t");
                };
        if (kind == Event.Kind.PUT && !(envelope.get("after") instanceof Map)) {
            throw new UnfitException("the op is " + op + ", but after is not an object");
        }
        Header other =
                message.headers().lastHeader(kind == Event.Kind.DELETE ? "__debezium.newkey" : "__debezium.oldkey");
        return new Event(
                kind,
                op,
                kind == Event.Kind.PUT ? row(envelope, schema, "after") : List.of(),
                row(envelope, schema, "before"),
                key,
                other == null ? List.of() : typedLike(key, key(other.value())),
                madeNanos(envelope),
                "");
    }

    private static List<Field> row(Map<?, ?> envelope, ConnectSchema schema, String name) {
        return envelope.get(name) instanceof Map<?, ?> row ? schema.struct(name).describe(row) : List.of();
    }

    /** Headers have a converter of their own, which by default writes no schema. */
    private static List<Field> typedLike(List<Field> key, List<Field> header) {
        return header.stream()
                .map(field -> {
                    Field like = Field.named(key, field.name());
                    return like == null || field.type() != null
                            ? field
                            : new Field(field.name(), field.json(), like.type());
                })
                .toList();
    }

    private static long madeNanos(Map<?, ?> envelope) {
        if (envelope.get("ts_ns") instanceof Numeral nanos) {
            return nanos.whole();
        }
        return envelope.get("ts_ms") instanceof Numeral millis ? TimeUnit.MILLISECONDS.toNanos(millis.whole()) : 0;
    }
}
