package io.streamhouse.connectors.cdc.postgres.value;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns Postgres's text for a value into the value. The copy and the log both come through here. */
public final class ValueParser {
    private ValueParser() {}

    /**
     * Parses a value that is not NULL.
     *
     * @throws UnfitValueException if the type cannot hold it exactly
     */
    public static Object parse(DataType type, String text) {
        if (type instanceof DataType.Primitive primitive) {
            return primitive(primitive, text);
        }
        if (type instanceof DataType.Decimal decimal) {
            if (text.equals("NaN")) {
                throw new UnfitValueException("a NaN");
            }
            return new BigDecimal(text).setScale(decimal.scale(), RoundingMode.UNNECESSARY);
        }
        return list(((DataType.ListOf) type).element(), text);
    }

    private static Object primitive(DataType.Primitive type, String text) {
        return switch (type) {
            case BOOLEAN -> text.equals("t");
            case SMALLINT, INTEGER -> Integer.valueOf(text);
            case BIGINT -> Long.valueOf(text);
            case REAL -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case VARCHAR -> text;
            case BLOB -> HexFormat.of().parseHex(text, "\\x".length(), text.length());
            case UUID -> UUID.fromString(text);
            case DATE -> TemporalText.date(text);
            case TIME -> TemporalText.time(text);
            case TIMESTAMP, TIMESTAMPTZ -> TemporalText.timestamp(text);
        };
    }

    private static List<@Nullable Object> list(DataType element, String text) {
        if (text.startsWith("[")) {
            throw new UnfitValueException("an array whose subscripts do not start at 1");
        }
        if (text.startsWith("{{")) {
            throw new UnfitValueException("an array of several dimensions");
        }
        List<@Nullable Object> values = new ArrayList<>();
        int last = text.length() - 1;
        int at = 1;
        while (at < last) {
            if (text.charAt(at) == '"') {
                StringBuilder quoted = new StringBuilder();
                for (at++; text.charAt(at) != '"'; at++) {
                    quoted.append(text.charAt(text.charAt(at) == '\\' ? ++at : at));
                }
                values.add(parse(element, quoted.toString()));
                at += "\",".length();
            } else {
                int comma = text.indexOf(',', at);
                String bare = text.substring(at, comma < 0 ? last : comma);
                values.add(bare.equals("NULL") ? null : parse(element, bare));
                at += bare.length() + 1;
            }
        }
        return values;
    }
}
