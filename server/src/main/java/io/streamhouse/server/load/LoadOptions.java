package io.streamhouse.server.load;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about a file. What is null is found from the file itself.
 *
 * @param fileName only its extension matters
 * @param headerLine 0 if the file has no header
 * @param skipFirst how many rows below the header are not data
 */
public record LoadOptions(
        String fileName,
        List<String> key,
        Map<String, DataType> types,
        Map<String, String> tableOptions,
        boolean insertOnly,
        boolean lastWins,
        @Nullable Format format,
        @Nullable Charset encoding,
        @Nullable Character delimiter,
        @Nullable Character decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable Integer headerLine,
        @Nullable Integer skipFirst,
        @Nullable Integer skipLast,
        List<String> nulls,
        List<String> ignored,
        boolean plainQuotes,
        boolean shortRows,
        boolean keepNames) {
    /** The parameters that {@link #parse} reads, which are named as the command's options are. */
    public static final List<String> NAMES = List.of(
            "file-name",
            "key",
            "type",
            "with",
            "insert",
            "last-wins",
            "format",
            "encoding",
            "delimiter",
            "decimal",
            "date-order",
            "header-line",
            "skip-first",
            "skip-last",
            "null",
            "ignore",
            "no-quotes",
            "short-rows",
            "keep-names");

    private static final int MOST_SKIPPED = 1_000;

    /** These rows are held in memory. */
    private static final int LONGEST_FOOTER = 20;

    private static final Pattern DECIMAL = Pattern.compile("(?:DECIMAL|NUMERIC)\\((\\d{1,2})(?:,(\\d{1,2}))?\\)");
    private static final Map<String, String> TYPE_ALIASES =
            Map.of("TEXT", "VARCHAR", "STRING", "VARCHAR", "INT", "INTEGER", "BOOL", "BOOLEAN", "FLOAT", "REAL");

    /** How a file is laid out. */
    public enum Format {
        CSV,
        TSV,
        JSON,
        JSONL,
        PARQUET
    }

    /** The order of day, month and year in a date that is all digits. */
    public enum DateOrder {
        DMY,
        MDY,
        YMD
    }

    /** From the values of each of {@link #NAMES}. */
    public static LoadOptions parse(Function<String, List<String>> given) {
        if (flag(given, "insert") && flag(given, "last-wins")) {
            throw Refusals.option("--insert and --last-wins cannot go together", "Give one of them.");
        }
        Map<String, DataType> types = new LinkedHashMap<>();
        pairs(given, "type").forEach((column, type) -> types.put(column, type(type)));
        return new LoadOptions(
                Objects.requireNonNullElse(one(given, "file-name", name -> name), ""),
                names(given, "key"),
                types,
                pairs(given, "with"),
                flag(given, "insert"),
                flag(given, "last-wins"),
                one(given, "format", text -> choice("format", Format.values(), text)),
                one(given, "encoding", LoadOptions::charset),
                one(given, "delimiter", LoadOptions::separator),
                one(given, "decimal", LoadOptions::mark),
                one(given, "date-order", text -> choice("date-order", DateOrder.values(), text)),
                count(given, "header-line", MOST_SKIPPED),
                count(given, "skip-first", MOST_SKIPPED),
                count(given, "skip-last", LONGEST_FOOTER),
                given.apply("null"),
                names(given, "ignore"),
                flag(given, "no-quotes"),
                flag(given, "short-rows"),
                flag(given, "keep-names"));
    }

    private static <T> @Nullable T one(Function<String, List<String>> given, String name, Function<String, T> parser) {
        List<String> values = given.apply(name);
        if (values.size() > 1) {
            throw Refusals.option("--" + name + " is given more than once", "Give it once.");
        }
        return values.isEmpty() ? null : parser.apply(values.get(0));
    }

    private static boolean flag(Function<String, List<String>> given, String name) {
        return Boolean.TRUE.equals(one(given, name, text -> switch (text) {
            case "", "true" -> true;
            case "false" -> false;
            default -> throw wrong(name, text, "true or false");
        }));
    }

    private static @Nullable Integer count(Function<String, List<String>> given, String name, int most) {
        return one(given, name, text -> {
            if (!text.matches("\\d{1,4}") || Integer.parseInt(text) > most) {
                throw wrong(name, text, "a number from 0 to " + most);
            }
            return Integer.valueOf(text);
        });
    }

    private static List<String> names(Function<String, List<String>> given, String name) {
        return given.apply(name).stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .toList();
    }

    private static Map<String, String> pairs(Function<String, List<String>> given, String name) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String pair : given.apply(name)) {
            // A column's name may hold the sign, and so may an option's value.
            int equals = name.equals("type") ? pair.lastIndexOf('=') : pair.indexOf('=');
            if (equals < 1) {
                throw wrong(name, pair, name.equals("type") ? "COLUMN=TYPE" : "OPTION=VALUE");
            }
            pairs.put(
                    pair.substring(0, equals).strip(),
                    pair.substring(equals + 1).strip());
        }
        return pairs;
    }

    private static <E extends Enum<E>> E choice(String name, E[] choices, String text) {
        return Stream.of(choices)
                .filter(each -> each.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() ->
                        wrong(name, text, "one of " + Arrays.toString(choices).toLowerCase(Locale.ROOT)));
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw wrong("encoding", name, "a name such as utf-8, utf-16le, windows-1250 or shift_jis");
        }
    }

    private static Character separator(String text) {
        if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
            return '\t';
        }
        if (text.length() != 1 || "\"\r\n".contains(text) || text.charAt(0) == CsvLines.NO_QUOTE) {
            throw wrong("delimiter", text, "tab, or one character that is not a quote");
        }
        return text.charAt(0);
    }

    private static Character mark(String text) {
        return switch (text) {
            case ".", "point" -> '.';
            case ",", "comma" -> ',';
            default -> throw wrong("decimal", text, "point or comma");
        };
    }

    private static DataType type(String text) {
        String sql = text.toUpperCase(Locale.ROOT).replace(" ", "");
        String element = sql.replaceFirst("\\[]$", "");
        Matcher decimal = DECIMAL.matcher(element);
        try {
            DataType type = decimal.matches()
                    ? new DataType.Decimal(
                            Integer.parseInt(decimal.group(1)),
                            Integer.parseInt(Objects.requireNonNullElse(decimal.group(2), "0")))
                    : Primitive.valueOf(TYPE_ALIASES.getOrDefault(element, element));
            return element.equals(sql) ? type : new DataType.ListOf(type);
        } catch (IllegalArgumentException e) {
            throw wrong("type", text, "DECIMAL(18,2) or one of " + Arrays.toString(Primitive.values()));
        }
    }

    private static StreamhouseException wrong(String name, String text, String wanted) {
        return Refusals.option("--" + name + " does not take " + Refusals.show(text), "Give it " + wanted + ".");
    }
}
