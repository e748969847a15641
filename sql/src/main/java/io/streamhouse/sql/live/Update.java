package io.streamhouse.sql.live;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Result;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a subscriber is told. Rows are spelled as its protocol asked. */
public sealed interface Update {
    /** Replaces all that the subscriber has: at first, and when the columns change. */
    record Whole(
            List<Result.Field> columns,
            List<String> rows,
            @Nullable Instant asOf) implements Update {}

    /** Each removed row takes away one equal row. It is empty only to say that a {@link Stalled} has passed. */
    record Difference(
            List<String> removed,
            List<String> added,
            @Nullable Instant asOf) implements Update {}

    /** The query cannot run for now, so the subscriber's rows may be out of date. */
    record Stalled(StreamhouseException cause) implements Update {}

    /** Nothing has changed for a while. */
    record Quiet() implements Update {}
}
