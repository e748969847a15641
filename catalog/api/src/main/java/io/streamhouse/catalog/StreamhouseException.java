package io.streamhouse.catalog;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure fit to show a user: one line that names the cause, and a hint that says what to do. Never a secret. */
public final class StreamhouseException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final String hint;

    public StreamhouseException(ErrorCode code, String message, String hint) {
        this(code, message, hint, null);
    }

    public StreamhouseException(ErrorCode code, String message, String hint, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.hint = hint;
    }

    /** One line for a system table: the innermost cause, or the outermost one that was written for users. */
    public static String describe(Throwable failure) {
        Throwable cause = failure;
        while (!(cause instanceof StreamhouseException) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof StreamhouseException known) {
            return known.getMessage() + ". " + known.hint();
        }
        String message = cause.getMessage();
        return message == null || message.isBlank()
                ? cause.getClass().getSimpleName()
                : message.lines().findFirst().orElseThrow();
    }

    public ErrorCode code() {
        return code;
    }

    public String hint() {
        return hint;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
