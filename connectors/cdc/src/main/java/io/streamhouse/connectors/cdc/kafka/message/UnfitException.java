package io.streamhouse.connectors.cdc.kafka.message;

/** A message, or a value in it, cannot be stored as it is. The text becomes the reason of a dead letter. */
public final class UnfitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnfitException(String reason) {
        // A topic may hold nothing but such messages, and nobody reads their stack traces.
        super(reason, null, false, false);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
