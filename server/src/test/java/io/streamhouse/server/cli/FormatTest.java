package io.streamhouse.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.streamhouse.catalog.Json;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class FormatTest {
    private static final List<RowSink.Heading> TWO =
            List.of(new RowSink.Heading("a", "VARCHAR"), new RowSink.Heading("b", "VARCHAR"));
    private static final String FIELD = "(\"(?:[^\"]|\"\")*\"|[^\",\r\n]*)";

    @Provide
    Arbitrary<String> text() {
        return Arbitraries.strings()
                .withChars("'=+-@\",; \t\r\n\033\233\\1aé東" + (char) 0x202E)
                .ofMaxLength(6);
    }

    private static String print(Function<Console, RowSink> format, String terminals, String first, String second) {
        StringWriter out = new StringWriter();
        RowSink sink = format.apply(
                new Console(InputStream.nullInputStream(), out, new PrintWriter(out), Map.of(), terminals));
        sink.begin(TWO);
        sink.row(List.of(Cell.of(first), Cell.of(second)));
        sink.end();
        return out.toString();
    }

    @Property(seed = "1")
    void csvCanBeReadBackAndHoldsNoFormula(@ForAll("text") String first, @ForAll("text") String second) {
        Matcher line = Pattern.compile("a,b\r\n" + FIELD + "," + FIELD + "\r\n")
                .matcher(print(console -> new CsvFormat(console, true), "", first, second));
        assertThat(line.matches()).isTrue();
        for (int column = 1; column <= 2; column++) {
            String field = line.group(column);
            String shown = field.startsWith("\"")
                    ? field.substring(1, field.length() - 1).replace("\"\"", "\"")
                    : field;
            assertThat(field).isNotEmpty();
            assertThat(shown.matches("(?s)\\s*[=+@-].*") && !shown.matches("-\\d+"))
                    .isFalse();
            assertThat(shown.replaceFirst("^'(?='*([\\t\\r]|\\s*[=+@-]))", "")).isEqualTo(column == 1 ? first : second);
        }
    }

    @Property(seed = "2")
    void jsonCanBeReadBack(@ForAll("text") String first, @ForAll("text") String second) throws JsonProcessingException {
        assertThat(Json.MAPPER.readTree(print(JsonFormat::new, "1", first, second)))
                .isEqualTo(Json.MAPPER.valueToTree(List.of(Map.of("a", first, "b", second))));
    }

    @Property(seed = "3")
    void noFormatSendsAControlToATerminal(@ForAll("text") String text) {
        List<Function<Console, RowSink>> formats = List.of(
                JsonFormat::new, console -> new CsvFormat(console, false), console -> new TableFormat(console::print));
        for (Function<Console, RowSink> format : formats) {
            assertThat(print(format, "1", text, text).replace("\r\n", "\n"))
                    .doesNotContainPattern("[[\\p{Cc}\\p{Cf}]&&[^\n]]")
                    .matches(out -> out.lines().count() <= 3);
        }
    }

    @Test
    void aTablePrintsBeforeItHasSeenEveryRow() {
        List<String> lines = new ArrayList<>();
        TableFormat table = new TableFormat(lines::add);
        table.begin(TWO);
        for (int row = 0; row < 5_000; row++) {
            table.row(List.of(Cell.of("x"), Cell.NULL));
        }
        assertThat(lines).hasSize(5_002);
    }
}
