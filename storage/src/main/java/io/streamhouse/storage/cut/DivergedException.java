package io.streamhouse.storage.cut;

/** A hot table does not hold what its source's changes assume, so only a new copy can make it right. */
public final class DivergedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DivergedException(String message) {
        super(message);
    }
}
