package io.streamhouse.connectors.cdc.kafka.message;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes Kafka Connect's wrapping of a schema and a payload off a message, if it has one. For one thread. */
final class Envelopes {
    private static final String HEAD = "{\"schema\":";
    private static final String MIDDLE = ",\"payload\":";

    /** A payload, with {@link ConnectSchema#NONE} if it came bare. */
    record Opened(@Nullable Object payload, ConnectSchema schema) {}

    // The schema is most of a message and seldom changes, so the last one is recognised by its text.
    private String lastStart = "";
    private ConnectSchema lastSchema = ConnectSchema.NONE;

    Opened open(String text) {
        if (!lastStart.isEmpty() && text.startsWith(lastStart) && text.endsWith("}")) {
            Optional<Object> payload = tryParse(text.substring(lastStart.length(), text.length() - 1));
            if (payload.isPresent()) {
                return new Opened(payload.get(), lastSchema);
            }
        }
        Object json = JsonText.parse(text);
        if (!(json instanceof Map<?, ?> object && isWrapping(object))) {
            return new Opened(json, ConnectSchema.NONE);
        }
        ConnectSchema schema = ConnectSchema.of(object.get("schema"));
        int middle = text.startsWith(HEAD) ? text.indexOf(MIDDLE) : -1;
        if (middle > 0 && tryParse(text.substring(HEAD.length(), middle)).isPresent()) {
            lastStart = text.substring(0, middle + MIDDLE.length());
            lastSchema = schema;
        }
        return new Opened(object.get("payload"), schema);
    }

    private static boolean isWrapping(Map<?, ?> object) {
        Object schema = object.get("schema");
        return object.size() == 2
                && object.containsKey("schema")
                && object.containsKey("payload")
                && (schema == null
                        || (schema instanceof Map<?, ?> given
                                && given.containsKey("type")
                                && (given.containsKey("fields") || given.containsKey("optional"))));
    }

    private static Optional<Object> tryParse(String text) {
        try {
            return Optional.ofNullable(JsonText.parse(text));
        } catch (UnfitException e) {
            return Optional.empty();
        }
    }
}
