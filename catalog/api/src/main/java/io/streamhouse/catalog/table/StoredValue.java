package io.streamhouse.catalog.table;

import io.streamhouse.catalog.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/** One value as text that gives it back exactly, for the catalog's documents. */
public final class StoredValue {
    private StoredValue() {}

    public static String write(DataType type, Object value) {
        if (type instanceof DataType.ListOf list) {
            return Json.write(((List<?>) value)
                    .stream()
                            .map(each -> each == null ? null : write(list.element(), each))
                            .toList());
        }
        if (type instanceof DataType.Decimal decimal) {
            return ((BigDecimal) value)
                    .setScale(decimal.scale(), RoundingMode.UNNECESSARY)
                    .toPlainString();
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    }

    public static Object read(DataType type, String text) {
        if (type instanceof DataType.ListOf list) {
            return Arrays.stream(Json.read(text, String[].class))
                    .map(each -> each == null ? null : read(list.element(), each))
                    .toList();
        }
        if (!(type instanceof DataType.Primitive primitive)) {
            return new BigDecimal(text);
        }
        return switch (primitive) {
            case BOOLEAN -> Boolean.valueOf(text);
            case SMALLINT, INTEGER, DATE -> Integer.valueOf(text);
            case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> Long.valueOf(text);
            case REAL -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case VARCHAR -> text;
            case BLOB -> HexFormat.of().parseHex(text);
            case UUID -> UUID.fromString(text);
        };
    }
}
