package io.streamhouse.sql.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The row of a stream with free fields. Its first column is a JSON object with the fields in their order, repeated names
 * too. JSON cannot hold bytes that are not UTF-8, so an entry with any also has its names and values in the last column.
 */
final class FreeFields {
    private static final int BYTES = 3;

    private FreeFields() {}

    /** Takes names and values in turn. */
    static @Nullable Object[] row(List<byte[]> fields) {
        StringWriter text = new StringWriter();
        boolean exact = true;
        try (JsonGenerator json = Json.MAPPER.getFactory().createGenerator(text)) {
            json.writeStartObject();
            for (int at = 0; at < fields.size(); at++) {
                String part = new String(fields.get(at), UTF_8);
                exact &= isExact(part, fields.get(at));
                if (at % 2 == 0) {
                    json.writeFieldName(part);
                } else {
                    json.writeString(part);
                }
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Object[] {text.toString(), null, null, exact ? null : List.copyOf(fields)};
    }

    /** Whether decoding the bytes as UTF-8 lost nothing. */
    static boolean isExact(String decoded, byte[] bytes) {
        return decoded.indexOf(0xFFFD) < 0 || Arrays.equals(decoded.getBytes(UTF_8), bytes);
    }

    /** Names and values in turn. A value that is no string is its JSON text. */
    static List<byte[]> fields(@Nullable Object[] row) {
        if (row[BYTES] instanceof List<?> bytes) {
            return bytes.stream().map(byte[].class::cast).toList();
        }
        String text = (String) requireNonNull(row[0]);
        List<byte[]> fields = new ArrayList<>();
        try (JsonParser json = JsonFields.parser(text)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw notAnObject();
            }
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                fields.add(json.currentName().getBytes(UTF_8));
                json.nextToken();
                fields.add(JsonFields.text(json, text).getBytes(UTF_8));
            }
            if (json.nextToken() != null) {
                throw notAnObject();
            }
        } catch (IOException e) {
            throw notAnObject();
        }
        return fields;
    }

    private static StreamhouseException notAnObject() {
        return new StreamhouseException(
                ErrorCode.INVALID_VALUE,
                "The column fields of a stream with free fields must be a JSON object",
                "Nothing was written. Write one such as '{\"kind\": \"click\"}', or use json_object().");
    }
}
