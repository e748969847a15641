package io.streamhouse.connectors.flink.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Set;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;

/** Decides from a chunk's statistics that no row of its group meets a condition. */
final class Pruning {
    private static final Set<DataType> WHOLE_NUMBERS = Set.of(
            Primitive.SMALLINT,
            Primitive.INTEGER,
            Primitive.BIGINT,
            Primitive.DATE,
            Primitive.TIMESTAMP,
            Primitive.TIMESTAMPTZ);

    private Pruning() {}

    static boolean excludes(Condition condition, DataType type, ColumnMetaData chunk) {
        Statistics statistics = chunk.getStatistics();
        boolean ordered = WHOLE_NUMBERS.contains(type) || type == Primitive.VARCHAR || type instanceof DataType.Decimal;
        if (!ordered || statistics == null || !statistics.isSetNull_count()) {
            return false;
        }
        if (condition.nullAllowed() && statistics.getNull_count() > 0) {
            return false;
        }
        if (statistics.getNull_count() == chunk.getNum_values()) {
            return true;
        }
        if (!statistics.isSetMin_value() || !statistics.isSetMax_value()) {
            return false;
        }
        for (Condition.Range range : condition.ranges()) {
            int lowToMax = range.low() == null ? -1 : compare(type, range.low(), statistics.getMax_value(), chunk);
            int highToMin = range.high() == null ? 1 : compare(type, range.high(), statistics.getMin_value(), chunk);
            if (lowToMax < (range.lowIncluded() ? 1 : 0) && highToMin > (range.highIncluded() ? -1 : 0)) {
                return false;
            }
        }
        return true;
    }

    /** A bound of text may be cut short, also within a character, so it stays bytes. */
    private static int compare(DataType type, String wanted, byte[] bound, ColumnMetaData chunk) {
        if (type == Primitive.VARCHAR) {
            return Arrays.compareUnsigned(wanted.getBytes(UTF_8), bound);
        }
        ByteBuffer little = ByteBuffer.wrap(bound).order(ByteOrder.LITTLE_ENDIAN);
        BigInteger stored =
                switch (chunk.getType()) {
                    case INT32 -> BigInteger.valueOf(little.getInt());
                    case INT64 -> BigInteger.valueOf(little.getLong());
                    default -> new BigInteger(bound);
                };
        return new BigDecimal(wanted)
                .compareTo(new BigDecimal(stored, type instanceof DataType.Decimal decimal ? decimal.scale() : 0));
    }
}
