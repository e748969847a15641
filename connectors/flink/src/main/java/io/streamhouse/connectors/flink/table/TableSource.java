package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.table.Column;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;

/** Reads one table: as of one moment, as a stream of changes, or by key. */
final class TableSource implements ScanTableSource, SupportsProjectionPushDown {
    private final BoundTable table;
    private final boolean streaming;
    private Selection selection;

    TableSource(BoundTable table, boolean streaming) {
        this.table = table;
        this.streaming = streaming;
        this.selection = new Selection(table.columns(), List.of(), null);
    }

    /** A past state, a tier by name and a system table are read once, also by a streaming job. */
    private boolean follows() {
        Reading reading = table.reading();
        return streaming
                && reading.asOfMicros() == null
                && reading.table().equalsIgnoreCase(table.description().name().table())
                && !table.description().name().schema().equals("sys");
    }

    @Override
    public ChangelogMode getChangelogMode() {
        // The stream's changelog mode goes here, if follows().
        return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        if (follows()) {
            // The streaming source goes here.
            throw new ValidationException(
                    "The table cannot be read as a stream. SET 'execution.runtime-mode' = 'batch'.");
        }
        throw new ValidationException("The table cannot be read in a batch.");
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, org.apache.flink.table.types.DataType produced) {
        List<Column> columns =
                Arrays.stream(fields).map(path -> table.columns().get(path[0])).toList();
        selection = new Selection(columns, selection.conditions(), selection.limit());
    }

    @Override
    public DynamicTableSource copy() {
        TableSource copy = new TableSource(table, streaming);
        copy.selection = selection;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Streamhouse " + table.description().name();
    }
}
