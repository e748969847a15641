package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.engine.RowSplit;
import io.trino.spi.connector.ConnectorSplit;

/** The rows that the server reads and sends. */
public record ServerRows(RowSplit rows) implements ConnectorSplit {
    private static final int ROUGH_BYTES_PER_PART = 128;

    @Override
    public long getRetainedSizeInBytes() {
        long ranges = rows.request().conditions().stream()
                .mapToLong(condition -> condition.ranges().size())
                .sum();
        return ROUGH_BYTES_PER_PART * (1 + ranges + rows.request().columns().size());
    }
}
