package io.streamhouse.catalog;

/** Why a request failed. The names are public surface: add to them, never rename one. */
public enum ErrorCode {
    SYNTAX_ERROR(400),
    INVALID_REQUEST(400),
    INVALID_OPTION(400),
    INVALID_FILE(400),
    AMBIGUOUS_FILE(400),
    NOT_SUPPORTED(400),
    QUERY_FAILED(400),
    COLUMN_NOT_FOUND(400),
    INVALID_VALUE(400),
    AMBIGUOUS_NAME(400),
    SOURCE_UNREACHABLE(400),
    SOURCE_AUTHENTICATION_FAILED(400),
    SOURCE_MISCONFIGURED(400),
    QUERY_TIMEOUT(400),
    QUERY_CANCELLED(400),
    MEMORY_LIMIT_EXCEEDED(400),
    TIME_NOT_KEPT(400),
    UNAUTHENTICATED(401),
    PERMISSION_DENIED(403),
    NOT_FOUND(404),
    SCHEMA_NOT_FOUND(404),
    TABLE_NOT_FOUND(404),
    SOURCE_NOT_FOUND(404),
    ALREADY_EXISTS(409),
    DUPLICATE_KEY(409),
    TABLE_READ_ONLY(409),
    TABLE_REFUSED(409),
    SOURCE_PAUSED(409),
    TIERING_PAUSED(409),
    WRITER_FENCED(409),
    DATA_DIRECTORY_IN_USE(409),
    FORMAT_TOO_NEW(409),
    POSITION_LOST(409),
    SCHEMA_CHANGED(409),
    REQUEST_TOO_LARGE(413),
    TOO_MANY_QUERIES(429),
    INTERNAL_ERROR(500),
    TABLE_NOT_READY(503),
    FRESHNESS_NOT_MET(503),
    SOURCE_FAILING(503),
    UNAVAILABLE(503);

    private final int httpStatus;

    ErrorCode(int httpStatus) {
        this.httpStatus = httpStatus;
    }

    public int httpStatus() {
        return httpStatus;
    }
}
