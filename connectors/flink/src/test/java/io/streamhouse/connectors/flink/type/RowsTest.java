package io.streamhouse.connectors.flink.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class RowsTest {
    private static final long DAY = 86_400_000_000L;

    private static List<Column> columns(DataType... types) {
        return Arrays.stream(types).map(type -> new Column(1, type.sql(), type)).toList();
    }

    @Property(seed = "1")
    void aRowComesBackAsItWasAlsoFromFlinksBinaryForm(
            @ForAll @LongRange(min = -Long.MAX_VALUE) long micros,
            @ForAll @LongRange(max = DAY) long time,
            @ForAll short small,
            @ForAll String text) {
        List<Column> columns = columns(
                Primitive.TIMESTAMP,
                Primitive.TIME,
                Primitive.SMALLINT,
                Primitive.VARCHAR,
                Primitive.UUID,
                new DataType.Decimal(30, 4),
                new DataType.ListOf(Primitive.TIMESTAMPTZ));
        Object[] row = {
            micros,
            time,
            (int) small,
            text,
            new UUID(micros, time),
            BigDecimal.valueOf(micros, 4),
            Arrays.asList(-Long.MAX_VALUE, null, Long.MAX_VALUE)
        };
        RowType type = FlinkTypes.rowType(columns);
        RowData converted = new FlinkRows(columns, Infinities.DISTANT).convert(RowKind.INSERT, row);
        assertThat(new StreamhouseRows(type, columns).convert(new RowDataSerializer(type).toBinaryRow(converted)))
                .isEqualTo(row);
    }

    @Property(seed = "1")
    void timesSortAsTheirTextDoes(@ForAll @LongRange(max = DAY) long one, @ForAll @LongRange(max = DAY) long other) {
        assertThat(Integer.signum(TimeText.format(one).compareTo(TimeText.format(other))))
                .isEqualTo(Long.compare(one, other));
    }

    @Test
    void whatAColumnCannotHoldIsRefused() {
        Map.<DataType, Object>of(
                        Primitive.TIMESTAMP, TimestampData.fromEpochMillis(0, 1),
                        Primitive.UUID, StringData.fromString("1-1-1-1-1"),
                        Primitive.TIME, StringData.fromString("24:00:01"))
                .forEach((type, value) -> {
                    StreamhouseRows rows = new StreamhouseRows(FlinkTypes.rowType(columns(type)), columns(type));
                    assertThatThrownBy(() -> rows.convert(GenericRowData.of(value)))
                            .hasMessageContaining("does not fit");
                    assertThat(Constants.exactly(type, value)).isEmpty();
                });
    }

    @Test
    void aConstantIsNeverRounded() {
        assertThat(Constants.exactly(Primitive.BIGINT, new BigDecimal("2.0"))).contains(2L);
        assertThat(Constants.exactly(Primitive.BIGINT, new BigDecimal("2.5"))).isEmpty();
        assertThat(Constants.exactly(Primitive.SMALLINT, 70_000)).isEmpty();
        assertThat(Constants.exactly(Primitive.TIMESTAMP, Instant.EPOCH)).isEmpty();
        assertThat(Constants.exactly(Primitive.TIME, "09:30:00.50")).isEmpty();
    }
}
