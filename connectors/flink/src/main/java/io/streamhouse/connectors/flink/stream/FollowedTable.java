package io.streamhouse.connectors.flink.stream;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.connectors.flink.lookup.ServerLookup;
import io.streamhouse.connectors.flink.table.BoundTable;
import io.streamhouse.connectors.flink.table.TableOptions;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** What the planner of a streaming job sees of a table that has a feed. */
public final class FollowedTable
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsReadingMetadata,
                SupportsSourceWatermark {
    private static final String ROW_TIME = "row-time";
    private static final String COMMIT_TIME = "commit-time";

    private final BoundTable table;
    private final Face face;
    private final boolean exactTimes;
    private List<Column> columns;
    private List<Column> metadata = List.of();
    private DataType produced;
    private boolean timed;

    /** {@code physical} has the types that Flink has been told for the table's columns. */
    public FollowedTable(BoundTable table, DataType physical) {
        this.table = table;
        face = table.face();
        columns = table.columns();
        produced = physical;
        int rowTime = face.rowTime() == null ? -1 : columns.indexOf(face.rowTime());
        exactTimes = rowTime >= 0
                && physical.getChildren()
                        .get(rowTime)
                        .nullable()
                        .equals(FlinkTypes.toFlink(columns.get(rowTime).type()));
    }

    private FollowedTable(FollowedTable other) {
        table = other.table;
        face = other.face;
        exactTimes = other.exactTimes;
        columns = other.columns;
        metadata = other.metadata;
        produced = other.produced;
        timed = other.timed;
    }

    /** With before-images Flink adds no step that keeps the rows, which would also give a delete its old row's time. */
    @Override
    public ChangelogMode getChangelogMode() {
        return face.onlyInserts() ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        ReadableConfig options = table.options();
        List<Column> fields = Stream.concat(columns.stream(), metadata.stream()).toList();
        return SourceProvider.of(new StreamhouseSource(table.endpoint(), face, fields)
                .startingAt(StreamOptions.start(face, options))
                .idleAdvance(options.get(StreamOptions.IDLE_ADVANCE))
                .lateRows(options.get(StreamOptions.LATE_ROWS))
                .infinities(options.get(TableOptions.INFINITIES))
                .build((RowType) produced.getLogicalType(), exactTimes, timed));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        if (face.rowTime() != null || !metadata.isEmpty()) {
            throw new ValidationException(
                    "A lookup join takes a table by its plain name, and neither a stream nor metadata.");
        }
        return ServerLookup.provider(
                table.endpoint(),
                table.reading(),
                columns,
                context.getKeys(),
                table.options().get(TableOptions.INFINITIES),
                table.options());
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType type) {
        columns =
                Arrays.stream(fields).map(path -> table.columns().get(path[0])).toList();
        metadata = List.of();
        produced = type;
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        Map<String, DataType> readable = new TreeMap<>(
                Map.of(ROW_TIME, DataTypes.TIMESTAMP_LTZ(3), COMMIT_TIME, FlinkTypes.toFlink(Primitive.TIMESTAMPTZ)));
        Column rowTime = face.rowTime();
        if (rowTime != null && !face.columns().contains(rowTime)) {
            // SELECT * leaves a virtual column out only if its name is its key.
            readable.put(rowTime.name(), face.typeOf(rowTime));
        }
        return readable;
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType type) {
        metadata = keys.stream()
                .map(key -> new Column(
                        key.equals(COMMIT_TIME) ? Face.COMMIT_TIME : Face.ROW_TIME, key, Primitive.TIMESTAMPTZ))
                .toList();
        produced = type;
    }

    @Override
    public void applySourceWatermark() {
        timed = true;
    }

    @Override
    public DynamicTableSource copy() {
        return new FollowedTable(this);
    }

    @Override
    public String asSummaryString() {
        return "Streamhouse " + face.table().name();
    }
}
