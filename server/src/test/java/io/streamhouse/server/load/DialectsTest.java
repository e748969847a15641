package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** A random table, saved in a random dialect, is read back as it was or refused as ambiguous. It is never misread. */
class DialectsTest {
    private enum Kind {
        INTEGER,
        DECIMAL,
        DOUBLE,
        BOOLEAN,
        DATE,
        TIMESTAMP,
        TEXT,
        CODE,
        LONG_ID
    }

    private static final List<String> WORDS = List.of(
            "Zo\u00EB",
            "caf\u00E9 au lait",
            "a,b",
            "x; y",
            "say \"hi\"",
            "two\nlines",
            "tab\there",
            "NA",
            "it\u2019s",
            " padded ",
            "p|q",
            "=sum",
            "M\u00FCller",
            "#tag");

    @Property(tries = 1_500, seed = "1", shrinking = ShrinkingMode.OFF)
    void delimitedTextReadsBack(@ForAll Random random) {
        Sample sample = new Sample(random);
        Dialect dialect = new Dialect(random);
        String text = dialect.write(sample);
        byte[] file = text.getBytes(dialect.charset);
        String[] settling = {"decimal=" + dialect.mark, "date-order=" + (dialect.dates.startsWith("M") ? "mdy" : "dmy")
        };
        MemoryTable table;
        try {
            table = new MemoryTable().load(file);
        } catch (StreamhouseException e) {
            assertThat(e.hint()).as("%s%n%s", e.getMessage(), text).containsAnyOf("--decimal", "--date-order");
            table = new MemoryTable().load(file, settling);
        }
        assertThat(table.columns.stream().map(column -> column.split(" ")[0]))
                .as(text)
                .isEqualTo(sample.names());
        assertThat(comparable(table.rows)).as(text).isEqualTo(comparable(sample.rows));
    }

    @Property(tries = 300, seed = "2", shrinking = ShrinkingMode.OFF)
    void jsonReadsBack(@ForAll Random random) {
        Sample sample = new Sample(random);
        boolean list = random.nextBoolean();
        StringJoiner text = list ? new StringJoiner(",\r\n", "[", "]") : new StringJoiner("\n\n");
        for (List<Object> row : sample.rows) {
            Map<String, Object> object = new LinkedHashMap<>();
            for (int column = 0; column < row.size(); column++) {
                Object value = row.get(column);
                object.put(
                        sample.names().get(column),
                        value instanceof java.time.temporal.Temporal ? value.toString() : value);
            }
            text.add(Json.write(object));
        }
        MemoryTable table = new MemoryTable()
                .load(text.toString().getBytes(Charset.forName(pick(random, "UTF-8", "UTF-16", "UTF-16LE"))));
        assertThat(comparable(table.rows)).as(text.toString()).isEqualTo(comparable(sample.rows));
    }

    /** With every number, date and time as its digits. */
    private static List<List<Object>> comparable(List<List<Object>> rows) {
        return rows.stream()
                .map(row -> row.stream()
                        .map(value -> {
                            Object plain = value instanceof LocalDate date
                                    ? date.toEpochDay()
                                    : value instanceof LocalDateTime time
                                            ? time.toEpochSecond(ZoneOffset.UTC) * 1_000_000
                                            : value;
                            return plain instanceof Number
                                    ? new BigDecimal(plain.toString()).stripTrailingZeros()
                                    : plain;
                        })
                        .toList())
                .toList();
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static final class Sample {
        final List<Kind> kinds = new ArrayList<>(List.of(Kind.INTEGER));
        final List<List<Object>> rows = new ArrayList<>();

        Sample(Random random) {
            random.ints(1 + random.nextInt(5), 0, Kind.values().length)
                    .forEach(index -> kinds.add(Kind.values()[index]));
            int scale = random.nextInt(5);
            for (int row = 1 + random.nextInt(pick(random, 3, 30, 150)); row > 0; row--) {
                List<Object> values = new ArrayList<>();
                kinds.forEach(kind ->
                        values.add(!values.isEmpty() && random.nextInt(8) == 0 ? null : value(random, kind, scale)));
                rows.add(values);
            }
        }

        List<String> names() {
            return IntStream.range(0, kinds.size())
                    .mapToObj(index -> kinds.get(index).name().toLowerCase(Locale.ROOT) + "_" + index)
                    .toList();
        }

        private static Object value(Random random, Kind kind, int scale) {
            LocalDate date = LocalDate.ofEpochDay(random.nextInt(30_000));
            return switch (kind) {
                case INTEGER -> (long) random.nextInt(pick(random, 10, 1_700, 900_000)) - 5;
                case DECIMAL -> BigDecimal.valueOf(random.nextInt(pick(random, 1_700, 99_999_999)) - 500, scale);
                case DOUBLE -> random.nextGaussian() * pick(random, 1e-9, 1.0, 1e30);
                case BOOLEAN -> random.nextBoolean();
                case DATE -> date;
                case TIMESTAMP -> date.atStartOfDay().plusSeconds(random.nextInt(86_400));
                case TEXT -> WORDS.get(random.nextInt(WORDS.size()));
                case CODE -> "0" + random.nextInt(10_000);
                case LONG_ID -> "9" + new BigInteger(20, random).add(BigInteger.TEN.pow(21));
            };
        }
    }

    private static final class Dialect {
        final Random random;
        final String delimiter;
        final char mark;
        final String dates;
        final Charset charset;
        final DecimalFormat numbers;
        final boolean quoteAll;
        final boolean twelveHours;

        Dialect(Random random) {
            this.random = random;
            delimiter = pick(random, ",", ";", "\t", "|");
            mark = pick(random, '.', ',');
            dates = pick(
                    random,
                    "uuuu-MM-dd",
                    "dd/MM/uuuu",
                    "M/d/uuuu",
                    "dd.MM.uuuu",
                    "uuuu/MM/dd",
                    "d MMM uuuu",
                    "MMMM d, uuuu");
            charset = Charset.forName(pick(random, "UTF-8", "UTF-16", "x-UTF-16LE-BOM", "UTF-16LE", "windows-1252"));
            quoteAll = random.nextInt(4) == 0;
            twelveHours = random.nextBoolean();
            DecimalFormatSymbols symbols = new DecimalFormatSymbols(Locale.ROOT);
            symbols.setDecimalSeparator(mark);
            // Points between the thousands of whole numbers alone cannot be told from a clean file, unless it has
            // semicolons.
            symbols.setGroupingSeparator(
                    pick(random, '\'', '\u00A0', mark == '.' ? ',' : delimiter.equals(";") ? '.' : ' '));
            numbers = new DecimalFormat(pick(random, "0.####", "#,##0.####", "#,##0.####;(#)"), symbols);
        }

        String write(Sample sample) {
            String padding = delimiter.repeat(random.nextInt(3));
            String between = delimiter + pick(random, "", "", " ");
            List<String> lines = new ArrayList<>();
            lines.addAll(pick(random, List.of(), List.of("sep=" + delimiter)));
            lines.addAll(pick(
                    random,
                    List.of(),
                    List.of(),
                    List.of("Sales report", ""),
                    List.of("# Exported by hand"),
                    List.of("Report" + delimiter.repeat(sample.kinds.size() - 1) + padding)));
            lines.add(sample.names().stream()
                    .map(name -> quote(
                            pick(random, name, name.toUpperCase(Locale.ROOT), name + " ", name.replace('_', ' '))))
                    .collect(Collectors.joining(between, "", padding)));
            for (List<Object> row : sample.rows) {
                lines.add(row.stream().map(this::spell).collect(Collectors.joining(between, "", padding)));
                if (random.nextInt(10) == 0) {
                    lines.add(pick(random, "", "  ", delimiter.repeat(row.size() - 1)));
                }
            }
            String end = pick(random, "\n", "\r\n", "\r");
            return (charset.equals(UTF_8) ? pick(random, "", "\uFEFF") : "")
                    + String.join(end, lines)
                    + pick(random, "", end, end + end);
        }

        private String spell(Object value) {
            if (value == null) {
                return quoteAll ? "\"\"" : "";
            }
            if (value instanceof java.time.temporal.TemporalAccessor time) {
                String clock = value instanceof LocalDate ? "" : twelveHours ? " h:mm:ss a" : " HH:mm:ss";
                return quote(
                        DateTimeFormatter.ofPattern(dates + clock, Locale.US).format(time));
            }
            return quote(
                    value instanceof Double
                            ? value.toString().replace('.', mark)
                            : value instanceof Number ? numbers.format(value) : value.toString());
        }

        private String quote(String text) {
            boolean needed = quoteAll || text.contains(delimiter) || text.matches("(?s) .*|.*[\"\n].*");
            return needed ? '"' + text.replace("\"", "\"\"") + '"' : text;
        }
    }
}
