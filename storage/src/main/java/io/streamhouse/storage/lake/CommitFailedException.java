package io.streamhouse.storage.lake;

/** A lake commit certainly did not happen, because the table was not where the writer thought. */
public final class CommitFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommitFailedException(String message) {
        super(message);
    }
}
