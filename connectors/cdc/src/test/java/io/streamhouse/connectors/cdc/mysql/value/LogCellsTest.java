package io.streamhouse.connectors.cdc.mysql.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class LogCellsTest {
    private static final long LONGEST_TIME = (839L * 3600 - 1) * 1_000_000;

    private static SourceColumn column(Family family, int scale) {
        return new SourceColumn("c", family, false, 0, scale, "", List.of(), "", 0, true, "");
    }

    /** As MySQL's manual describes it: a floored whole part, and a fraction that counts up from there. */
    private static byte[] stored(long micros, int scale) {
        int fractionBytes = (scale + 1) / 2;
        long seconds = Math.abs(micros) / 1_000_000;
        long whole = Long.signum(micros) * (seconds / 3600 << 12 | seconds / 60 % 60 << 6 | seconds % 60);
        long fraction = micros % 1_000_000 / (long) Math.pow(100, 3 - fractionBytes);
        ByteBuffer bytes = ByteBuffer.allocate(3 + fractionBytes);
        bytes.put(
                ByteBuffer.allocate(8)
                        .putLong(0x80_0000 + whole - (fraction < 0 ? 1 : 0))
                        .array(),
                5,
                3);
        return bytes.put(ByteBuffer.allocate(8).putLong(fraction).array(), 8 - fractionBytes, fractionBytes)
                .array();
    }

    @Property(seed = "1")
    void aTimeIsTheSameFromTheLogAndFromItsText(
            @ForAll @LongRange(min = -LONGEST_TIME, max = LONGEST_TIME) long any,
            @ForAll @IntRange(max = 6) int scale) {
        long micros = any - any % (long) Math.pow(10, 6 - scale);
        assertThat(LogCells.read(column(Family.TIME, scale), stored(micros, scale)))
                .isEqualTo(micros);
        assertThat(Moment.parseTime(Moment.timeText(micros, scale))).isEqualTo(micros);
    }

    @Property(seed = "1")
    void aJsonNumberReadsBackAsTheSameDouble(@ForAll long bits) {
        double value = Double.longBitsToDouble(bits);
        if (Double.isFinite(value)) {
            assertThat(Double.parseDouble(BinaryJson.number(value))).isEqualTo(value);
        }
    }

    @Test
    void aZeroDateIsNullExceptInAKey() {
        SourceColumn date = column(Family.DATE, 0);
        Object zero = LogCells.read(date, new byte[3]);
        assertThat(Values.of(date, false, false, Map.of(), CharacterSet.UTF8).convert(zero))
                .isNull();
        assertThatThrownBy(() -> Values.of(date, false, true, Map.of(), CharacterSet.UTF8)
                        .convert(zero))
                .isInstanceOf(UnfitValueException.class);
        assertThat(Values.of(date, true, true, Map.of(), CharacterSet.UTF8).convert(zero))
                .isEqualTo("0000-00-00");
    }
}
