package io.streamhouse.sql.live;

import io.streamhouse.sql.Result;

/** A query in any language that can be run again. Both calls go through the catalog, for the subscriber. For one thread. */
public interface LiveQuery {
    /** The caller closes the result. */
    Result run();

    /** Whether a run now might differ from the last one. Cheap beside a run; when in doubt, true. */
    boolean mayHaveChanged();
}
