package io.streamhouse.connectors.cdc.kafka.message;

import java.util.List;

/**
 * What a message says.
 *
 * @param op Debezium's letter for it, or empty
 * @param after the new row; empty unless the kind is {@code PUT}
 * @param before as much of the old row as the message has
 * @param key the fields of the message's key; one without a name if that is not an object
 * @param otherKey for either half of a change of key, the key of the other half
 * @param madeNanos when Debezium made the event, or 0
 * @param fault why a malformed message is so
 */
public record Event(
        Kind kind,
        String op,
        List<Field> after,
        List<Field> before,
        List<Field> key,
        List<Field> otherKey,
        long madeNanos,
        String fault) {
    /** What is to be done. */
    public enum Kind {
        PUT,
        DELETE,
        TOMBSTONE,
        TRUNCATE,
        MALFORMED
    }

    static Event plain(Kind kind, List<Field> after, List<Field> key) {
        return new Event(kind, "", after, List.of(), key, List.of(), 0, "");
    }

    static Event malformed(String fault) {
        return new Event(Kind.MALFORMED, "", List.of(), List.of(), List.of(), List.of(), 0, fault);
    }
}
