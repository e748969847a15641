package io.streamhouse.connectors.cdc.postgres.value;

/** A value that Postgres allows and its column's type here does not, such as a decimal NaN. Never quotes the value. */
public final class UnfitValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnfitValueException(String what) {
        super(what);
    }
}
