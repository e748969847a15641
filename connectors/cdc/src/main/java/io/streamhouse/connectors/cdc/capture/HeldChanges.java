package io.streamhouse.connectors.cdc.capture;

import java.util.function.Consumer;

/**
 * The changes to a table that arrive during its copy, in a {@link CopyJournal}.
 *
 * @param <C> a change in the source's log
 */
public interface HeldChanges<C> {
    void add(C change);

    /** Gives every change, in order. */
    void replay(Consumer<C> receiver);
}
