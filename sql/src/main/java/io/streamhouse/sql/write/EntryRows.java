package io.streamhouse.sql.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the fields of entries into the rows of a stream, by its schema, and back. Fields are names and values in turn. For
 * one thread, and for a short while: defaults such as {@code now()} are computed ahead.
 */
public final class EntryRows {
    private static final long MOST_BYTES = 16 << 20;
    private static final int BYTES_OF_A_NUMBER = 16;

    private final NativeTable table;
    private final Queries queries;
    private final boolean free;
    private final Map<BitSet, Defaults> defaults = new HashMap<>();

    public EntryRows(NativeTable table, Queries queries) {
        this.table = table;
        this.queries = queries;
        free = requireNonNull(table.stream()).free();
    }

    /** The place counts the entries of one request from 1. */
    public @Nullable Object[] ofFields(List<byte[]> fields, long place) {
        if (free) {
            return bounded(FreeFields.row(fields));
        }
        @Nullable Object[] row = new Object[table.schema().columns().size()];
        BitSet given = new BitSet();
        for (int at = 0; at < fields.size(); at += 2) {
            int index = take(new String(fields.get(at), UTF_8), given);
            row[index] = table.cast(
                    index, value(fields.get(at + 1), table.columns().get(index).type()), place);
        }
        return complete(row, given, place);
    }

    /** What is no value of the type stays as it is, for the cast to refuse. */
    private static @Nullable Object value(byte[] bytes, DataType type) {
        String text = new String(bytes, UTF_8);
        if (type == DataType.Primitive.BLOB || !FreeFields.isExact(text, bytes)) {
            return bytes;
        }
        if (type instanceof DataType.ListOf) {
            try (JsonParser json = JsonFields.parser(text)) {
                Object list = json.nextToken() == JsonToken.START_ARRAY ? JsonFields.value(json, text, type) : text;
                return json.nextToken() == null ? list : text;
            } catch (IOException e) {
                return text;
            }
        }
        return text;
    }

    /** Takes a well-formed JSON object. */
    public @Nullable Object[] ofJson(String object, long place) {
        @Nullable Object[] row = new Object[table.schema().columns().size()];
        if (free) {
            row[0] = object;
            return bounded(row);
        }
        BitSet given = new BitSet();
        try (JsonParser json = JsonFields.parser(object)) {
            json.nextToken();
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                int index = take(json.currentName(), given);
                json.nextToken();
                row[index] = table.cast(
                        index,
                        JsonFields.value(
                                json, object, table.columns().get(index).type()),
                        place);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return complete(row, given, place);
    }

    private int take(String name, BitSet given) {
        int index = table.index(name);
        if (given.get(index)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_VALUE,
                    "The field " + table.columns().get(index).name() + " is given twice",
                    "Give it once.");
        }
        given.set(index);
        return index;
    }

    private @Nullable Object[] complete(@Nullable Object[] row, BitSet given, long place) {
        defaults.computeIfAbsent(given, key -> new Defaults(table, index -> !key.get(index), queries))
                .accept(row);
        for (int index = 0; index < table.rules().size(); index++) {
            if (row[index] == null && table.rules().get(index).notNull()) {
                throw KeyRules.missing(table, index, "entry " + place);
            }
        }
        return bounded(row);
    }

    /** Refuses a row of a statement that the stream cannot take. */
    static void requireFit(NativeTable table, @Nullable Object[] row) {
        if (requireNonNull(table.stream()).free()) {
            FreeFields.fields(row);
        }
        bounded(row);
    }

    /** The limit is a third of the hot tier's, since a character takes up to three bytes. */
    private static @Nullable Object[] bounded(@Nullable Object[] row) {
        if (size(row) > MOST_BYTES - (1 << 20)) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "An entry is larger than 15 MiB",
                    "Nothing was written. Split it, or store a reference to it.");
        }
        return row;
    }

    /** About how many bytes the row has. */
    public static long size(@Nullable Object[] row) {
        long bytes = 0;
        for (Object value : row) {
            bytes += BYTES_OF_A_NUMBER;
            if (value instanceof String text) {
                bytes += text.length();
            } else if (value instanceof byte[] binary) {
                bytes += binary.length;
            } else if (value instanceof List<?> list) {
                bytes += size(list.toArray());
            }
        }
        return bytes;
    }

    /** A column that is NULL is no field. */
    public static List<byte[]> fields(NativeTable table, @Nullable Object[] row) {
        if (requireNonNull(table.stream()).free()) {
            return FreeFields.fields(row);
        }
        List<byte[]> fields = new ArrayList<>();
        List<Column> columns = table.columns();
        for (int index = 0; index < columns.size(); index++) {
            Object value = Result.present(columns.get(index).type(), row[index]);
            if (value != null) {
                fields.add(columns.get(index).name().getBytes(UTF_8));
                fields.add(value instanceof byte[] bytes ? bytes : text(value).getBytes(UTF_8));
            }
        }
        return fields;
    }

    private static String text(Object value) {
        if (value instanceof List<?> list) {
            return Json.write(list.stream()
                    .map(each -> each instanceof byte[] bytes ? escaped(bytes) : each)
                    .toList());
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }

    private static String escaped(byte[] bytes) {
        return HexFormat.of().withPrefix("\\x").formatHex(bytes);
    }
}
