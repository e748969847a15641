package io.streamhouse.connectors.cdc.capture;

/** A column holds a value that does not fit its type here, so it has to arrive as text. */
public final class UnfitColumnException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int number;
    private final String what;

    public UnfitColumnException(int number, String name, UnfitValueException cause) {
        super("column " + name + " holds " + cause.getMessage(), cause);
        this.number = number;
        what = String.valueOf(cause.getMessage());
    }

    /** The column, as its mapping numbers it. */
    public int number() {
        return number;
    }

    /** The kind of value. */
    public String what() {
        return what;
    }
}
