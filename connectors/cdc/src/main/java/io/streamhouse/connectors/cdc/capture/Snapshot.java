package io.streamhouse.connectors.cdc.capture;

/**
 * The moment at which a copy read its table.
 *
 * @param <C> a change in the source's log
 */
public interface Snapshot<C> {
    /** Every change that the copy saw committed before this. */
    long position();

    long timeMicros();

    /** Whether the copied rows are known to have the change. */
    boolean saw(C change);
}
