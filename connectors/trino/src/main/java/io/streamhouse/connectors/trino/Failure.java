package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.StreamhouseException;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The connector's error codes, which Trino shows with {@code STREAMHOUSE_} in front. Add to the end only. */
enum Failure implements ErrorCodeSupplier {
    REFUSED(0, ErrorType.USER_ERROR),
    UNAVAILABLE(1, ErrorType.EXTERNAL),
    FILE_UNREADABLE(2, ErrorType.EXTERNAL),
    VALUE_OUT_OF_RANGE(3, ErrorType.USER_ERROR);

    private static final int FIRST_CODE = 0x5348_0000;
    private static final int FIRST_SERVER_ERROR = 500;

    private final int number;
    private final ErrorType type;

    Failure(int number, ErrorType type) {
        this.number = number;
        this.type = type;
    }

    @Override
    public ErrorCode toErrorCode() {
        return new ErrorCode(FIRST_CODE + number, "STREAMHOUSE_" + name(), type);
    }

    TrinoException exception(String message, @Nullable Throwable cause) {
        return new TrinoException(this, message, cause);
    }

    /** Calls the server, and says in Trino's terms why that failed. */
    static <T extends @Nullable Object> T call(Supplier<T> call) {
        try {
            return call.get();
        } catch (StreamhouseException e) {
            ErrorCodeSupplier code =
                    switch (e.code()) {
                        case UNAUTHENTICATED, PERMISSION_DENIED -> StandardErrorCode.PERMISSION_DENIED;
                        case NOT_SUPPORTED -> StandardErrorCode.NOT_SUPPORTED;
                        default -> e.code().httpStatus() >= FIRST_SERVER_ERROR ? UNAVAILABLE : REFUSED;
                    };
            throw new TrinoException(code, e.code() + ": " + StreamhouseException.describe(e), e);
        } catch (UncheckedIOException e) {
            throw UNAVAILABLE.exception("Streamhouse cannot be read: " + e.getMessage(), e);
        }
    }
}
