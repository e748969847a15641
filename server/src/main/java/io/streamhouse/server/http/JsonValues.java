package io.streamhouse.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import io.streamhouse.catalog.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A result's values in JSON, spelled so that no client changes them. */
public final class JsonValues {
    /** Past this, a client that reads numbers as doubles would change them. */
    private static final long LARGEST_EXACT_INTEGER = 1L << 53;

    private static final DateTimeFormatter AS_OF = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private JsonValues() {}

    static @Nullable String asOf(@Nullable Instant time) {
        return time == null ? null : AS_OF.format(time);
    }

    public static String text(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
            write(json, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof Number number) {
            number(json, number);
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value instanceof byte[] bytes) {
            json.writeBinary(bytes);
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object element : list) {
                write(json, element);
            }
            json.writeEndArray();
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(String.valueOf(entry.getKey()));
                write(json, entry.getValue());
            }
            json.writeEndObject();
        } else {
            json.writeString(value.toString());
        }
    }

    /** Jackson itself puts NaN and the infinities in quotes. */
    private static void number(JsonGenerator json, Number number) throws IOException {
        if (number instanceof BigDecimal decimal) {
            json.writeString(decimal.toPlainString());
        } else if (number instanceof Double wide) {
            json.writeNumber(wide);
        } else if (number instanceof Float narrow) {
            json.writeNumber(narrow);
        } else if ((number instanceof BigInteger big && big.bitLength() >= Long.SIZE)
                || number.longValue() > LARGEST_EXACT_INTEGER
                || number.longValue() < -LARGEST_EXACT_INTEGER) {
            json.writeString(number.toString());
        } else {
            json.writeNumber(number.longValue());
        }
    }
}
