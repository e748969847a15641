package io.streamhouse.connectors.cdc.capture;

/** A value that the source allows and its column's type here does not, such as a decimal NaN. Never quotes the value. */
public final class UnfitValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnfitValueException(String what) {
        super(what);
    }
}
