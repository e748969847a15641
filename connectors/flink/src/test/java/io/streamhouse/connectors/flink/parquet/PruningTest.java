package io.streamhouse.connectors.flink.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.WithNull;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;

class PruningTest {
    @Property(seed = "1")
    void aGroupIsLeftOutOnlyIfNoRowMatchesAndAlwaysIfItsOneValueDoesNot(
            @ForAll @Size(min = 1, max = 3) List<@WithNull(0.2) @IntRange(min = -3, max = 3) Integer> values,
            @ForAll @WithNull(0.2) @IntRange(min = -4, max = 4) Integer low,
            @ForAll boolean lowIncluded,
            @ForAll @WithNull(0.2) @IntRange(min = -4, max = 4) Integer high,
            @ForAll boolean highIncluded,
            @ForAll boolean nullAllowed) {
        List<Integer> present =
                values.stream().filter(Objects::nonNull).sorted().toList();
        Statistics statistics = new Statistics().setNull_count(values.size() - present.size());
        if (!present.isEmpty()) {
            statistics.setMin_value(stored(present.get(0))).setMax_value(stored(present.get(present.size() - 1)));
        }
        ColumnMetaData chunk = new ColumnMetaData()
                .setType(Type.INT32)
                .setNum_values(values.size())
                .setStatistics(statistics);
        Condition condition = new Condition(
                "n", List.of(Condition.Range.of(Primitive.INTEGER, low, lowIncluded, high, highIncluded)), nullAllowed);
        boolean matches = values.stream()
                .anyMatch(value -> value == null
                        ? nullAllowed
                        : (low == null || value > low || (lowIncluded && value.equals(low)))
                                && (high == null || value < high || (highIncluded && value.equals(high))));
        if (matches || values.size() == 1) {
            assertThat(Pruning.excludes(condition, Primitive.BIGINT, chunk)).isEqualTo(!matches);
        }
    }

    private static byte[] stored(int value) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }
}
