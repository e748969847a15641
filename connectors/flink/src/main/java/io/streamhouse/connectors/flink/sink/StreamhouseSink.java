package io.streamhouse.connectors.flink.sink;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.connectors.flink.type.FlinkTypes;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a job's rows into a native table or a stream, exactly once. A table with a primary key takes every kind of row, as
 * upserts and deletes; any other takes inserts alone.
 */
public final class StreamhouseSink {
    static final Duration DEFAULT_INTERVAL = Duration.ofMillis(400);

    private final CatalogEndpoint endpoint;
    private final TableDescription table;
    private List<Column> columns;
    private @Nullable RowType fields;
    private int @Nullable [] places;
    private @Nullable String writer;
    private @Nullable String uid;
    private boolean ownsTable;
    private boolean overwrite;
    private Duration interval = DEFAULT_INTERVAL;

    private StreamhouseSink(CatalogEndpoint endpoint, TableDescription table) {
        this.endpoint = endpoint;
        this.table = table;
        columns = table.columns();
    }

    public static StreamhouseSink into(CatalogEndpoint endpoint, String schema, String table) {
        return into(endpoint, new EngineClient(endpoint).catalog().describe(Reading.latest(schema, table)));
    }

    public static StreamhouseSink into(CatalogEndpoint endpoint, TableDescription table) {
        if (!table.writable()) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_READ_ONLY,
                    table.name() + " can only be read under that name",
                    "Write to a native table or a stream, without a suffix.");
        }
        return new StreamhouseSink(endpoint, table);
    }

    /** Those that the rows have, in their order. New rows get the defaults of the others, and stored rows keep them. */
    public StreamhouseSink columns(List<String> names) {
        columns = names.stream()
                .map(name -> table.columns().stream()
                        .filter(column -> column.name().equals(name))
                        .findFirst()
                        .orElseThrow(() -> new StreamhouseException(
                                ErrorCode.COLUMN_NOT_FOUND,
                                table.name() + " has no column " + name,
                                "Spell it as DESCRIBE does.")))
                .toList();
        return this;
    }

    /** The types of the rows' fields, where they are not the {@link FlinkTypes#rowType} of the columns. */
    public StreamhouseSink fields(RowType types) {
        fields = types;
        return this;
    }

    /** Where the columns are in rows that have more fields. */
    StreamhouseSink places(int[] indexes) {
        places = indexes;
        return this;
    }

    /** A name under which the server keeps the job's progress. Only the job that was last started under it can write. */
    public StreamhouseSink writer(String name) {
        writer = name;
        return this;
    }

    /** For the sink's state, as on any operator. */
    public StreamhouseSink uid(String id) {
        uid = id;
        return this;
    }

    /** Promises that nothing else writes the table, which then holds this job's result alone and needs no checkpoint to show it. */
    public StreamhouseSink owningTable() {
        ownsTable = true;
        return this;
    }

    /** For a batch job: the table is to have its rows alone. */
    public StreamhouseSink overwriting() {
        overwrite = true;
        return this;
    }

    /** How long a streaming job gathers rows before it sets about committing them. */
    public StreamhouseSink interval(Duration gathering) {
        if (gathering.toMillis() < 1) {
            throw new IllegalArgumentException("The sink's interval must be at least 1 ms");
        }
        interval = gathering;
        return this;
    }

    /** Adds one task, since a schema has one writer. */
    public DataStreamSink<Void> attach(DataStream<RowData> rows) {
        boolean keyed = !table.key().isEmpty()
                && columns.stream().map(Column::name).toList().containsAll(table.key());
        if (ownsTable && !(keyed && columns.size() == table.columns().size())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "A job can only own a table that has a primary key, and must write all its columns",
                    "Leave out 'sink.owns-table'.");
        }
        RowType types = fields == null ? FlinkTypes.rowType(columns) : fields;
        if (types.getFieldCount() != columns.size()) {
            throw new IllegalArgumentException(
                    "The rows have " + types.getFieldCount() + " fields for " + columns.size() + " columns");
        }
        SinkSettings settings = new SinkSettings(
                endpoint,
                Json.write(new WriteTarget(table.id(), table.name(), columns)),
                types,
                places == null ? IntStream.range(0, columns.size()).toArray() : places,
                keyed,
                writer,
                "flink-" + UUID.randomUUID(),
                ownsTable,
                overwrite,
                interval);
        SingleOutputStreamOperator<Void> written = rows.transform(
                        "Write " + table.name(), Types.VOID, new SinkOperator.Maker(settings))
                .forceNonParallel();
        DataStreamSink<Void> end =
                written.sinkTo(new DiscardingSink<>()).name("End").setParallelism(1);
        if (uid != null) {
            written.uid(uid);
            end.uid(uid + "-end");
        }
        return end;
    }
}
