package io.streamhouse.connectors.cdc.kafka.message;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the options that list columns: {@code id BIGINT, "unit price" DECIMAL(10,2) BASE64, at TIMESTAMP MILLIS}. */
public final class Declarations {
    private static final String NAME = "\\G\\s*+(?:\"((?:[^\"]++|\"\")++)\"|([^\\s,\"]++))";
    private static final String END = "\\s*+(?:,(?!\\s*+$)|$)";
    private static final Pattern KEY = Pattern.compile(NAME + END);
    private static final Pattern COLUMN =
            Pattern.compile(NAME + "\\s++(\\w++)\\s*+(\\([\\d\\s,]*+\\))?\\s*+(\\[])?\\s*+(\\w++)?" + END);
    private static final Map<String, String> SYNONYMS = Map.of(
            "INT", "INTEGER", "TEXT", "VARCHAR", "STRING", "VARCHAR", "JSON", "VARCHAR", "NUMERIC", "DECIMAL", "BOOL",
            "BOOLEAN");
    private static final Set<String> UNITS = Set.of("SECONDS", "MILLIS", "MICROS", "NANOS");
    private static final String COLUMNS_HINT =
            "Write columns = 'id BIGINT, price DECIMAL(10,2), tags VARCHAR[], at TIMESTAMPTZ MILLIS'. The other types are BOOLEAN, SMALLINT, INTEGER, REAL, DOUBLE, BLOB, UUID, DATE, TIME and TIMESTAMP.";

    private Declarations() {}

    public static List<String> key(String text) {
        return List.copyOf(list("key", text, KEY, "Write key = 'id', or key = 'region, id'.")
                .keySet());
    }

    /** In the order given. */
    public static Map<String, FieldType> columns(String text) {
        Map<String, FieldType> columns = new LinkedHashMap<>();
        list("columns", text, COLUMN, COLUMNS_HINT).forEach((name, found) -> {
            String word = found.group(3).toUpperCase(Locale.ROOT);
            String spelt = SYNONYMS.getOrDefault(word, word)
                    + Objects.requireNonNullElse(found.group(4), "").replaceAll("\\s", "");
            DataType type;
            try {
                type = DataType.parse(spelt);
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw invalid("The column " + name + " cannot have the type " + spelt, COLUMNS_HINT);
            }
            FieldType field = found.group(6) == null
                    ? FieldType.plain(type)
                    : new FieldType(type, encoding(name, type, found.group(6).toUpperCase(Locale.ROOT)));
            columns.put(name, found.group(5) == null ? field : field.list());
        });
        return columns;
    }

    private static Map<String, MatchResult> list(String option, String text, Pattern element, String hint) {
        Map<String, MatchResult> elements = new LinkedHashMap<>();
        Set<String> folded = new HashSet<>();
        Matcher matcher = element.matcher(text);
        for (int at = 0; at < text.length(); at = matcher.end()) {
            if (!matcher.find()) {
                throw invalid(
                        "The option " + option + " cannot be read from "
                                + Values.brief(text.substring(at).strip()),
                        hint);
            }
            String name = matcher.group(1) == null
                    ? matcher.group(2)
                    : matcher.group(1).replace("\"\"", "\"");
            if (!folded.add(Field.fold(name))) {
                throw invalid("The option " + option + " names " + name + " twice", hint);
            }
            elements.put(name, matcher.toMatchResult());
        }
        return elements;
    }

    private static Encoding encoding(String name, DataType type, String word) {
        if (type instanceof DataType.Decimal decimal && word.equals("BASE64")) {
            return Encoding.decimal(decimal.scale());
        }
        if (type == Primitive.DATE && word.equals("DAYS")) {
            return Encoding.DAYS;
        }
        if (type == Primitive.TIME && UNITS.contains(word)) {
            return Encoding.time(ChronoUnit.valueOf(word));
        }
        if ((type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMPTZ) && UNITS.contains(word)) {
            return Encoding.timestamp(ChronoUnit.valueOf(word));
        }
        throw invalid(
                "The column " + name + " cannot be " + type.sql() + " " + word,
                "A DECIMAL may be followed by BASE64, a DATE by DAYS, and a time or timestamp by SECONDS, MILLIS, MICROS or NANOS.");
    }

    private static StreamhouseException invalid(String message, String hint) {
        return new StreamhouseException(ErrorCode.INVALID_OPTION, message, hint);
    }
}
