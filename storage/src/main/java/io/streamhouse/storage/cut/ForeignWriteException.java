package io.streamhouse.storage.cut;

/** A fenced writer has written to a table, past its last cut. Recovery undoes that. */
public final class ForeignWriteException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    ForeignWriteException(String message) {
        super(message);
    }
}
