package io.streamhouse.storage.lake;

/** A lake commit may have happened, or may yet. Its files must stay; opening the table again tells which. */
public final class CommitUnknownException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public CommitUnknownException(String message, Throwable cause) {
        super(message, cause);
    }
}
