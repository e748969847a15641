package io.streamhouse.connectors.cdc.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.WithNull;
import org.junit.jupiter.api.Test;

class ValueParserTest {
    @Property(seed = "3")
    void timestampsAgreeWithJavasCalendar(
            @ForAll @LongRange(min = -210_000_000_000_000_000L, max = 9_000_000_000_000_000_000L) long micros) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(
                Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000, ZoneOffset.UTC);
        String fraction = ".%06d".formatted(time.getNano() / 1000).replaceAll("\\.?0*$", "");
        String text = "%04d-%02d-%02d %02d:%02d:%02d%s+00%s"
                .formatted(
                        time.getYear() < 1 ? 1 - time.getYear() : time.getYear(),
                        time.getMonthValue(),
                        time.getDayOfMonth(),
                        time.getHour(),
                        time.getMinute(),
                        time.getSecond(),
                        fraction,
                        time.getYear() < 1 ? " BC" : "");
        assertThat(ValueParser.parse(DataType.Primitive.TIMESTAMPTZ, text)).isEqualTo(micros);
    }

    @Property(seed = "4")
    void anyTextSurvivesAnArrayInsideACopiedRow(@ForAll @Size(max = 4) List<@WithNull(0.2) String> values) {
        String array = values.stream()
                .map(value -> value == null
                        ? "NULL"
                        : value.matches("[a-z]+")
                                ? value
                                : '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(",", "{", "}"));
        String copied = array.replace("\\", "\\\\")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace("\013", "\\v");

        String[] fields = CopyText.fields(("\\N\t" + copied + "\t\t\\\\N\n").getBytes(UTF_8), 4);

        assertThat(fields).containsExactly(null, array, "", "\\N");
        assertThat(ValueParser.parse(new DataType.ListOf(DataType.Primitive.VARCHAR), fields[1]))
                .isEqualTo(values);
    }

    @Test
    void whatATypeCannotHoldIsNeverBent() {
        Map.of(
                        "NaN",
                        "DECIMAL(5,2)",
                        "24:00:00",
                        "TIME",
                        "294276-12-31 23:59:59",
                        "TIMESTAMP",
                        "{{1},{2}}",
                        "INTEGER[]",
                        "[0:0]={1}",
                        "INTEGER[]")
                .forEach((text, type) -> assertThatThrownBy(() -> ValueParser.parse(DataType.parse(type), text))
                        .isInstanceOf(UnfitValueException.class));
    }
}
