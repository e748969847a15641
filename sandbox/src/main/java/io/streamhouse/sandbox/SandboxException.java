package io.streamhouse.sandbox;

/** A server could not be found or started, or one of its programs failed. The message is fit to show a user. */
public final class SandboxException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SandboxException(String message) {
        super(message);
    }

    public SandboxException(String message, Throwable cause) {
        super(message, cause);
    }
}
