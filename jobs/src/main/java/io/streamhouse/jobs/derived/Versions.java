package io.streamhouse.jobs.derived;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Turns the changes of a result into rows to append: each new version, and perhaps each that is taken back. */
public final class Versions {
    private Versions() {}

    /**
     * The rows to append.
     *
     * @param appended the changes' fields, and with {@code retractions} one more that says whether the row is taken back
     * @param every null to pass on each change at once; otherwise only what they add up to is, that often
     */
    public static DataStream<RowData> of(
            DataStream<RowData> changes,
            RowType fields,
            RowType appended,
            boolean retractions,
            @Nullable Duration every) {
        DataStream<RowData> due = every == null
                ? changes
                : changes.keyBy(row -> true, Types.BOOLEAN)
                        .process(new Netting(fields, every.toMillis()), InternalTypeInfo.of(fields))
                        .name("Emit every")
                        .uid("emit-every");
        return due.flatMap(
                        (RowData change, Collector<RowData> out) -> {
                            boolean retracted = isRetraction(change);
                            if (retractions || !retracted) {
                                out.collect(new JoinedRowData(
                                        RowKind.INSERT,
                                        change,
                                        retractions ? GenericRowData.of(retracted) : new GenericRowData(0)));
                            }
                        },
                        InternalTypeInfo.of(appended))
                .name("Versions")
                .uid("versions");
    }

    private static boolean isRetraction(RowData change) {
        return change.getRowKind() == RowKind.UPDATE_BEFORE || change.getRowKind() == RowKind.DELETE;
    }

    /** Counts how much more often each row has been added than taken back. */
    private static final class Netting extends KeyedProcessFunction<Boolean, RowData, RowData> {
        private static final long serialVersionUID = 1L;

        private final RowType fields;
        private final long everyMillis;
        private transient @Nullable MapState<RowData, Long> counts;

        Netting(RowType fields, long everyMillis) {
            this.fields = fields;
            this.everyMillis = everyMillis;
        }

        @Override
        public void open(OpenContext context) {
            counts = getRuntimeContext()
                    .getMapState(new MapStateDescriptor<>("counts", InternalTypeInfo.of(fields), Types.LONG));
        }

        @Override
        public void processElement(RowData change, Context context, Collector<RowData> out) throws Exception {
            MapState<RowData, Long> state = requireNonNull(counts);
            long step = isRetraction(change) ? -1 : 1;
            RowData row = as(RowKind.INSERT, change);
            long count = Objects.requireNonNullElse(state.get(row), 0L) + step;
            if (count == 0) {
                state.remove(row);
            } else {
                state.put(row, count);
            }
            long now = context.timerService().currentProcessingTime();
            context.timerService().registerProcessingTimeTimer(now - now % everyMillis + everyMillis);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<RowData> out) throws Exception {
            MapState<RowData, Long> state = requireNonNull(counts);
            for (RowKind kind : List.of(RowKind.DELETE, RowKind.INSERT)) {
                for (Map.Entry<RowData, Long> each : state.entries()) {
                    for (long left = kind == RowKind.DELETE ? -each.getValue() : each.getValue(); left > 0; left--) {
                        out.collect(as(kind, each.getKey()));
                    }
                }
            }
            state.clear();
        }

        private static RowData as(RowKind kind, RowData row) {
            return new JoinedRowData(kind, row, new GenericRowData(0));
        }
    }
}
