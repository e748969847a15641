package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.write.WriteTarget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reflex as the catalog stores it.
 *
 * @param id is like no other reflex's, on any server
 * @param columns those that it reads: the condition's, then the partition's, and then those that it only passes on
 * @param conditionColumns how many of them are the condition's
 * @param partition indexes of columns
 * @param keyIsRow whether no two rows of the table have the same partition, so that a delete ends it
 * @param condition null for absence
 * @param lastingMicros how long the condition or the absence must last; null if each row counts alone
 * @param sources for each of the target's columns, its index in a {@linkplain Firing#values firing's values}
 * @param upserts whether those hold the target's primary key
 */
record Reflex(
        String id,
        String name,
        TableName table,
        FeedPosition start,
        List<Column> columns,
        int conditionColumns,
        List<Integer> partition,
        boolean keyIsRow,
        @Nullable String condition,
        @Nullable Long lastingMicros,
        long suppressionMicros,
        @Nullable WriteTarget target,
        List<Integer> sources,
        boolean upserts,
        @Nullable String webhook) {
    static final int FORMAT = 1;

    List<DataType> types() {
        return columns.stream().map(Column::type).toList();
    }

    @Override
    public String toString() {
        return "reflex " + name;
    }
}
