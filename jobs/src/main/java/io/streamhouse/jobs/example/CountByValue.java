package io.streamhouse.jobs.example;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.connectors.flink.sink.StreamhouseSink;
import io.streamhouse.connectors.flink.stream.StreamhouseSource;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/**
 * Keeps how many rows of a table have each value of a text column. The counts go into a native table of two columns: the value,
 * which is its primary key, and a {@code BIGINT}.
 */
public final class CountByValue {
    private static final String USAGE = "Arguments: URL TOKEN_FILE SCHEMA TABLE COLUMN TARGET_SCHEMA TARGET_TABLE";
    private static final long CHECKPOINT_MILLIS = 10_000;

    private CountByValue() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 7) {
            throw new IllegalArgumentException(USAGE);
        }
        CatalogEndpoint endpoint = endpoint(arguments[0], arguments[1]);
        StreamhouseSource source =
                StreamhouseSource.of(endpoint, arguments[2], arguments[3]).columns(List.of(arguments[4]));
        if (!source.rowType().getTypeAt(0).is(LogicalTypeRoot.VARCHAR)) {
            throw new IllegalArgumentException("The column " + arguments[4] + " is not text. " + USAGE);
        }

        StreamExecutionEnvironment flink = StreamExecutionEnvironment.getExecutionEnvironment();
        flink.enableCheckpointing(CHECKPOINT_MILLIS);
        DataStream<RowData> counts = flink.fromSource(source.build(), WatermarkStrategy.noWatermarks(), arguments[3])
                .uid("rows")
                .filter(row -> !row.isNullAt(0))
                .keyBy(row -> row.getString(0).toString(), Types.STRING)
                .process(new Count(), InternalTypeInfo.ofFields(VarCharType.STRING_TYPE, new BigIntType()))
                .uid("counts");
        StreamhouseSink.into(endpoint, arguments[5], arguments[6]).uid("target").attach(counts);
        flink.execute("Count " + arguments[3] + " by " + arguments[4]);
    }

    private static CatalogEndpoint endpoint(String url, String tokenFile) throws IOException {
        return new CatalogEndpoint(
                URI.create(url), Files.readString(Path.of(tokenFile)).strip());
    }

    /** An update comes as two rows, so a row that changes its value leaves one count and joins another. */
    private static final class Count extends KeyedProcessFunction<String, RowData, RowData> {
        private static final long serialVersionUID = 1L;

        @SuppressWarnings("NullAway.Init") // Flink calls open first.
        private transient ValueState<Long> rows;

        @Override
        public void open(OpenContext context) {
            rows = getRuntimeContext().getState(new ValueStateDescriptor<>("rows", Types.LONG));
        }

        @Override
        public void processElement(RowData row, Context context, Collector<RowData> out) throws IOException {
            boolean joins = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
            long count = Objects.requireNonNullElse(rows.value(), 0L) + (joins ? 1 : -1);
            rows.update(count == 0 ? null : count);
            out.collect(GenericRowData.ofKind(
                    count == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER,
                    StringData.fromString(context.getCurrentKey()),
                    count));
        }
    }
}
