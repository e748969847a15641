package io.streamhouse.storage.hot;

/** The changelog no longer reaches back to where a reader stands. */
public final class LogLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public LogLostException(String message) {
        super(message);
    }
}
