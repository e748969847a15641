package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.write.WriteTarget;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a sink's task needs.
 *
 * @param target a {@link WriteTarget}, as JSON
 * @param fields the types of the target's columns in the rows
 * @param places where those are in the rows
 * @param writer the name that the user gave, if any
 * @param ownName otherwise the name of a job that starts without state
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes it.
record SinkSettings(
        CatalogEndpoint endpoint,
        String target,
        RowType fields,
        int[] places,
        boolean keyed,
        @Nullable String writer,
        String ownName,
        boolean ownsTable,
        boolean overwrite,
        Duration interval)
        implements Serializable {}
