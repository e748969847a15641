package io.streamhouse.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.SqlText;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spells a parameter's value in SQL. Whatever the client sent ends up inside a quoted string, and nowhere else. */
final class Literals {
    private static final Pattern ELEMENT =
            Pattern.compile("\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\"\\\\,{}]++))\\s*+(?:,(?!$)|$)", Pattern.DOTALL);
    private static final Pattern WHOLE_NUMBER = Pattern.compile("CAST\\('(-?\\d+)' AS (?:SMALLINT|INTEGER|BIGINT)\\)");
    private static final int LONGEST_NUMBER = 500;

    private Literals() {}

    /** @param type null if the client left it open, so that the value takes the type that its place calls for */
    static String of(int number, @Nullable PgType type, byte @Nullable [] value, boolean binary) {
        if (value == null) {
            return absent(type);
        }
        if (type == null) {
            return SqlText.string(Wire.text(value));
        }
        try {
            PgType.Base base = type.base();
            if (!type.array()) {
                return scalar(base, binary ? BinaryValues.text(base, value) : Wire.text(value));
            }
            StringJoiner list = new StringJoiner(", ", "[", "]");
            for (String element : binary ? BinaryValues.elements(base, value) : elements(Wire.text(value))) {
                list.add(element == null ? "NULL" : scalar(base, element));
            }
            return base == PgType.Base.NUMERIC ? "(" + list + ")" : "CAST(" + list + " AS " + base.ours + "[])";
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | BufferUnderflowException e) {
            throw new Refusal(
                    binary ? "22P03" : "22P02",
                    "Parameter $" + number + " is not a value of the type " + type.spelling(),
                    "Numbers may have 38 digits, and arrays one dimension.");
        }
    }

    /** A NULL of that type. Text is left open, since drivers send it for columns of any type. */
    static String absent(@Nullable PgType type) {
        return type == null || (!type.array() && type.base().ours.equals("VARCHAR"))
                ? "NULL"
                : "CAST(NULL AS " + type.base().ours + (type.array() ? "[])" : ")");
    }

    /** A whole number without its cast, which is how a query must give a key to have it looked up. */
    static String uncast(String literal) {
        Matcher number = WHOLE_NUMBER.matcher(literal);
        return number.matches() ? number.group(1) : literal;
    }

    private static String scalar(PgType.Base base, String text) {
        return switch (base) {
            case TEXT, VARCHAR, BPCHAR, NAME -> SqlText.string(text);
            case BYTEA -> "from_hex('" + HexFormat.of().formatHex(bytes(text)) + "')";
            case NUMERIC -> decimal(text.strip());
            // DuckDB would round a fraction.
            case INT2, INT4, INT8, OID -> cast(Long.toString(Long.parseLong(text.strip())), base.ours);
            case DATE, TIMESTAMP, TIMESTAMPTZ ->
                cast(text.replaceFirst("^(\\d+-\\d+-\\d+)(.*) BC$", "$1 (BC)$2"), base.ours);
            default -> cast(text, base.ours);
        };
    }

    private static String decimal(String text) {
        BigDecimal value = text.length() > LONGEST_NUMBER ? null : new BigDecimal(text);
        if (value == null || Math.abs((long) value.scale()) > LONGEST_NUMBER) {
            throw new ArithmeticException("too many digits");
        }
        value = value.setScale(Math.max(0, value.scale()));
        return cast(
                value.toPlainString(),
                new DataType.Decimal(Math.max(value.precision(), value.scale()), value.scale()).sql());
    }

    private static byte[] bytes(String text) {
        if (text.startsWith("\\x")) {
            return HexFormat.of().parseHex(text, 2, text.length());
        }
        byte[] escaped = text.getBytes(UTF_8);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int at = 0;
        while (at < escaped.length) {
            if (escaped[at] != '\\') {
                bytes.write(escaped[at++]);
            } else if (at + 1 < escaped.length && escaped[at + 1] == '\\') {
                bytes.write('\\');
                at += 2;
            } else if (at + 3 < escaped.length) {
                bytes.write(Integer.parseUnsignedInt(new String(escaped, at + 1, 3, UTF_8), 8));
                at += 4;
            } else {
                throw new IllegalArgumentException("half an escape");
            }
        }
        return bytes.toByteArray();
    }

    /** Those of an array of one dimension, from its text. */
    static List<@Nullable String> elements(String text) {
        if (!text.startsWith("{") || !text.endsWith("}")) {
            throw new IllegalArgumentException("no braces");
        }
        String inner = text.substring(1, text.length() - 1).strip();
        List<@Nullable String> elements = new ArrayList<>();
        Matcher element = ELEMENT.matcher(inner);
        for (int at = 0; at < inner.length(); at = element.end()) {
            if (!element.region(at, inner.length()).lookingAt()) {
                throw new IllegalArgumentException("not an element");
            }
            if (element.group(1) != null) {
                elements.add(element.group(1).replaceAll("(?s)\\\\(.)", "$1"));
            } else {
                String bare = element.group(2).strip();
                elements.add(bare.equalsIgnoreCase("NULL") ? null : bare);
            }
        }
        return elements;
    }

    private static String cast(String text, String type) {
        return "CAST(" + SqlText.string(text) + " AS " + type + ")";
    }
}
