package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.table.BoundTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsTargetColumnWriting;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** {@code INSERT INTO} and {@code INSERT OVERWRITE}. */
public final class TableSink implements DynamicTableSink, SupportsOverwrite, SupportsTargetColumnWriting {
    private static final ConfigOption<String> WRITER =
            ConfigOptions.key("sink.writer").stringType().noDefaultValue();
    private static final ConfigOption<Boolean> OWNS_TABLE =
            ConfigOptions.key("sink.owns-table").booleanType().defaultValue(false);
    private static final ConfigOption<Duration> INTERVAL =
            ConfigOptions.key("sink.interval").durationType().defaultValue(StreamhouseSink.DEFAULT_INTERVAL);

    public static final List<ConfigOption<?>> OPTIONS = List.of(WRITER, OWNS_TABLE, INTERVAL);

    private final BoundTable table;
    private final RowType fields;
    private int[] places;
    private boolean overwrite;

    /** The fields are those of the table's columns in Flink. */
    public TableSink(BoundTable table, RowType fields) {
        this.table = table;
        this.fields = fields;
        places = IntStream.range(0, fields.getFieldCount()).toArray();
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return table.description().key().isEmpty() || requested.containsOnly(RowKind.INSERT)
                ? ChangelogMode.insertOnly()
                : ChangelogMode.upsert(true);
    }

    @Override
    public void applyOverwrite(boolean next) {
        overwrite = next;
    }

    @Override
    public boolean applyTargetColumns(int[][] targets) {
        places = Arrays.stream(targets).mapToInt(path -> path[0]).toArray();
        return true;
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        if (overwrite && !context.isBounded()) {
            throw new ValidationException(
                    "INSERT OVERWRITE needs a job that ends. SET 'execution.runtime-mode' = 'batch'.");
        }
        StreamhouseSink sink = StreamhouseSink.into(table.endpoint(), table.description())
                .columns(Arrays.stream(places)
                        .mapToObj(table.columns()::get)
                        .map(Column::name)
                        .toList())
                .fields(new RowType(
                        Arrays.stream(places).mapToObj(fields.getFields()::get).toList()))
                .places(places)
                .interval(table.options().get(INTERVAL));
        table.options().getOptional(WRITER).ifPresent(sink::writer);
        if (table.options().get(OWNS_TABLE)) {
            sink.owningTable();
        }
        if (overwrite) {
            sink.overwriting();
        }
        return new DataStreamSinkProvider() {
            @Override
            public DataStreamSink<?> consumeDataStream(ProviderContext provider, DataStream<RowData> rows) {
                provider.generateUid("write").ifPresent(sink::uid);
                return sink.attach(rows);
            }
        };
    }

    @Override
    public DynamicTableSink copy() {
        TableSink copy = new TableSink(table, fields);
        copy.places = places;
        copy.overwrite = overwrite;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Streamhouse " + table.description().name();
    }
}
