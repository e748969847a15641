package io.streamhouse.server.views.flow;

import org.jspecify.annotations.Nullable;

/** One step of a plan, as the step that feeds it sees it. */
interface Step {
    /** Takes so many copies of a row, or takes them back if the weight is negative. Nobody changes the row afterwards. */
    void accept(@Nullable Object[] row, long weight);

    /** Passes on all that it has held back. */
    default void flush() {}
}
