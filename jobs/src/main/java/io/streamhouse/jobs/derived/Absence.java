package io.streamhouse.jobs.derived;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.EventComparator;
import org.apache.flink.cep.PatternSelectFunction;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.apache.flink.streaming.api.checkpoint.ListCheckpointed;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/** Keeps those matches of a pattern that no forbidden row of their partition follows in time. */
public final class Absence {
    private static final String MATCH = "match";

    /** Every event has its number, its time and whether it is a match, then its partition's columns, then the measures. */
    private static final int NUMBER = 0;

    private static final int IS_MATCH = 2;
    private static final int PARTITION = 3;

    private Absence() {}

    /** Gives each row a last field that counts them, which orders those of one millisecond. */
    public static DataStream<Row> numbered(DataStream<Row> rows, DataType numbered, String uid) {
        return rows.map(new Numbering(), ExternalTypeInfo.<Row>of(numbered))
                .name("Number")
                .uid(uid);
    }

    /**
     * The partition's columns and the measures of each match that stands, once the watermark has passed its time and the interval.
     *
     * @param events matches and forbidden rows, where a match has the number and the time of its last row
     */
    public static DataStream<Row> of(
            DataStream<Row> events, DataType type, int partitionColumns, Duration within, String uid) {
        int[] key = IntStream.range(PARTITION, PARTITION + partitionColumns).toArray();
        int[] result = IntStream.range(PARTITION, ((RowType) type.getLogicalType()).getFieldCount())
                .toArray();
        Pattern<Row, Row> pattern = Pattern.<Row>begin(MATCH)
                .where(new IsMatch(true))
                .notFollowedBy("forbidden")
                .where(new IsMatch(false))
                .within(within);
        DataStream<Row> partitions =
                key.length == 0 ? events : events.keyBy(row -> Row.project(row, key), typeOf(type, key));
        return CEP.pattern(partitions, pattern, new Order())
                .select(new Measures(result), typeOf(type, result))
                .name("Absence")
                .uid(uid);
    }

    private static TypeInformation<Row> typeOf(DataType type, int[] fields) {
        List<DataTypes.Field> all = DataType.getFields(type);
        return ExternalTypeInfo.of(
                DataTypes.ROW(Arrays.stream(fields).mapToObj(all::get).toList()));
    }

    private static boolean isMatch(Row event) {
        return Objects.equals(event.getField(IS_MATCH), true);
    }

    private static final class IsMatch extends SimpleCondition<Row> {
        private static final long serialVersionUID = 1L;
        private final boolean wanted;

        IsMatch(boolean wanted) {
            this.wanted = wanted;
        }

        @Override
        public boolean filter(Row event) {
            return isMatch(event) == wanted;
        }
    }

    /** A match comes after its own last row, which may be forbidden to an earlier match. */
    private static final class Order implements EventComparator<Row> {
        private static final long serialVersionUID = 1L;

        @Override
        public int compare(Row left, Row right) {
            int byNumber = Long.compare(left.<Long>getFieldAs(NUMBER), right.<Long>getFieldAs(NUMBER));
            return byNumber != 0 ? byNumber : Boolean.compare(isMatch(left), isMatch(right));
        }
    }

    private static final class Measures implements PatternSelectFunction<Row, Row> {
        private static final long serialVersionUID = 1L;
        private final int[] fields;

        Measures(int[] fields) {
            this.fields = fields;
        }

        @Override
        public Row select(Map<String, List<Row>> found) {
            return Row.project(Objects.requireNonNull(found.get(MATCH)).get(0), fields);
        }
    }

    @SuppressWarnings("deprecation") // Its successor is for state that must be shared out among several tasks.
    private static final class Numbering implements MapFunction<Row, Row>, ListCheckpointed<Long> {
        private static final long serialVersionUID = 1L;
        private long count;

        @Override
        public Row map(Row row) {
            return Row.join(row, Row.of(count++));
        }

        @Override
        public List<Long> snapshotState(long checkpoint, long timestamp) {
            return List.of(count);
        }

        @Override
        public void restoreState(List<Long> state) {
            count = state.stream().mapToLong(Long::longValue).max().orElse(0);
        }
    }
}
