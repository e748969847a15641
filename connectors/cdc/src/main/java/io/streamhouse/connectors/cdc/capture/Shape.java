package io.streamhouse.connectors.cdc.capture;

import io.streamhouse.catalog.table.TableName;
import org.jspecify.annotations.Nullable;

/** A table as its source's catalog describes it. */
public interface Shape {
    TableName name();

    /** Why the table cannot be kept right, and what to do. */
    @Nullable
    String refusal();
}
