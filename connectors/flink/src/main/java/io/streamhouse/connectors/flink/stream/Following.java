package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.type.Infinities;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a table's feed, as it was planned.
 *
 * @param fields those of the rows that the job gets: columns of the table and of its {@link Face}
 * @param exactTimes whether the row time's column keeps its microseconds, which it can only if Flink is not told what it is
 * @param timed whether anything waits for the watermarks
 * @param idleAdvance how long a stream must be quiet before its event time moves on by itself
 */
record Following(
        Face face,
        List<Column> fields,
        FeedPosition start,
        boolean exactTimes,
        boolean timed,
        @Nullable Duration idleAdvance,
        LateRows lateRows,
        Infinities infinities) {
    /** The table's columns that are asked for: the fields, then those that only the reader needs. Under a policy none may come twice. */
    List<Column> requested() {
        List<Column> stored = fields.stream().filter(field -> field.id() > 0).toList();
        Stream<Column> own = Stream.ofNullable(eventTime()).filter(column -> !stored.contains(column));
        return Stream.concat(stored.stream(), own).toList();
    }

    /** Null unless the rows' own times make the watermarks. */
    @Nullable
    Column eventTime() {
        Column rowTime = face.rowTime();
        return rowTime != null && rowTime.id() > 0 ? rowTime : null;
    }
}
