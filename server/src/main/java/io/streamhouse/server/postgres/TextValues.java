package io.streamhouse.server.postgres;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.streamhouse.catalog.Json;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Prints the values of a result as Postgres does, with ISO dates and in UTC. */
final class TextValues {
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[{},\"\\\\\\s]|^$|^(?i:null)$");
    private static final int DOUBLE_DIGITS = 15;
    private static final int FLOAT_DIGITS = 6;

    private TextValues() {}

    static String of(PgType type, Object value) {
        if (type.array()) {
            StringJoiner elements = new StringJoiner(",", "{", "}");
            for (Object element : (List<?>) value) {
                elements.add(element == null ? "NULL" : quoted(of(type.element(), element)));
            }
            return elements.toString();
        }
        return switch (type.base()) {
            case BOOL -> (Boolean) value ? "t" : "f";
            case BYTEA -> "\\x" + HexFormat.of().formatHex((byte[]) value);
            case FLOAT4 -> floating(NumberOutput.toString(((Number) value).floatValue(), true), FLOAT_DIGITS);
            case FLOAT8 -> floating(NumberOutput.toString(((Number) value).doubleValue(), true), DOUBLE_DIGITS);
            case DATE, TIMESTAMP, TIMESTAMPTZ -> dated(value.toString());
            case INTERVAL -> Interval.parse(value.toString()).text();
            default -> plain(value);
        };
    }

    private static String plain(Object value) {
        if (value instanceof List || value instanceof Map) {
            try {
                return Json.MAPPER.writeValueAsString(value);
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }

    private static String quoted(String element) {
        return NEEDS_QUOTES.matcher(element).find()
                ? '"' + element.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
                : element;
    }

    /** Takes the shortest digits that read back as the value, which Java 17's own printing does not always give. */
    private static String floating(String shortest, int plainDigits) {
        if (shortest.equals("NaN") || shortest.endsWith("Infinity")) {
            return shortest;
        }
        String sign = shortest.startsWith("-") ? "-" : "";
        BigDecimal size = new BigDecimal(shortest).abs().stripTrailingZeros();
        int exponent = size.precision() - size.scale() - 1;
        if (exponent >= -4 && exponent < plainDigits) {
            return sign + size.toPlainString();
        }
        return sign
                + size.scaleByPowerOfTen(-exponent).toPlainString()
                + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    /** ISO 8601 has a year zero, which is 1 BC. */
    private static String dated(String iso) {
        if (iso.endsWith("infinity")) {
            return iso;
        }
        int dash = iso.indexOf('-', 1);
        int year = Integer.parseInt(iso, 0, dash, 10);
        String digits = Integer.toString(year > 0 ? year : 1 - year);
        return "0".repeat(Math.max(0, 4 - digits.length()))
                + digits
                + iso.substring(dash).replace('T', ' ').replace("Z", "+00")
                + (year > 0 ? "" : " BC");
    }
}
