package io.streamhouse.storage.lake.paimon;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Our types and values as Paimon's. Paimon has no UUID and keeps a TIME in milliseconds, so both are text, which sorts
 * as they do and casts back exactly.
 *
 * <p>Timestamps pass to and from Parquet as plain longs, because Paimon's {@code Timestamp.toMicros} overflows on
 * minus infinity. In the schema and in the files they are timestamps all the same.
 */
final class Values {
    private static final int MICROSECOND_DIGITS = 6;
    private static final long MICROS_PER_SECOND = 1_000_000;

    private Values() {}

    /** The type that other engines see. */
    static org.apache.paimon.types.DataType declared(DataType type) {
        return typeOf(type, true);
    }

    /** The type of what {@link #store} returns. */
    static org.apache.paimon.types.DataType carried(DataType type) {
        return typeOf(type, false);
    }

    private static org.apache.paimon.types.DataType typeOf(DataType type, boolean declared) {
        if (type instanceof DataType.ListOf list) {
            return DataTypes.ARRAY(typeOf(list.element(), declared));
        }
        if (type instanceof DataType.Decimal decimal) {
            return DataTypes.DECIMAL(decimal.precision(), decimal.scale());
        }
        return switch ((DataType.Primitive) type) {
            case BOOLEAN -> DataTypes.BOOLEAN();
            case SMALLINT -> DataTypes.SMALLINT();
            case INTEGER -> DataTypes.INT();
            case BIGINT -> DataTypes.BIGINT();
            case REAL -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case VARCHAR, UUID, TIME -> DataTypes.STRING();
            case BLOB -> DataTypes.BYTES();
            case DATE -> DataTypes.DATE();
            case TIMESTAMP -> declared ? DataTypes.TIMESTAMP(MICROSECOND_DIGITS) : DataTypes.BIGINT();
            case TIMESTAMPTZ ->
                declared ? DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(MICROSECOND_DIGITS) : DataTypes.BIGINT();
        };
    }

    static boolean isTimestamp(DataType type) {
        return type == DataType.Primitive.TIMESTAMP || type == DataType.Primitive.TIMESTAMPTZ;
    }

    static @Nullable Object store(DataType type, @Nullable Object value) {
        if (value == null) {
            return null;
        }
        if (type instanceof DataType.ListOf list) {
            return new GenericArray(((List<?>) value)
                    .stream().map(element -> store(list.element(), element)).toArray());
        }
        if (type instanceof DataType.Decimal decimal) {
            Decimal stored = Decimal.fromBigDecimal((BigDecimal) value, decimal.precision(), decimal.scale());
            if (stored == null) {
                throw new IllegalArgumentException("a value does not fit " + type.sql());
            }
            return stored;
        }
        return switch ((DataType.Primitive) type) {
            case SMALLINT -> ((Integer) value).shortValue();
            case VARCHAR, UUID -> BinaryString.fromBytes(value.toString().getBytes(UTF_8));
            case TIME -> BinaryString.fromString(timeText((Long) value));
            default -> value;
        };
    }

    /** The reverse of {@link #store}. The value shares no memory with the row. */
    static @Nullable Object load(DataType type, DataGetters row, int index) {
        if (row.isNullAt(index)) {
            return null;
        }
        if (type instanceof DataType.ListOf list) {
            InternalArray array = row.getArray(index);
            List<@Nullable Object> elements = new ArrayList<>(array.size());
            for (int i = 0; i < array.size(); i++) {
                elements.add(load(list.element(), array, i));
            }
            return elements;
        }
        if (type instanceof DataType.Decimal decimal) {
            return row.getDecimal(index, decimal.precision(), decimal.scale()).toBigDecimal();
        }
        return switch ((DataType.Primitive) type) {
            case BOOLEAN -> row.getBoolean(index);
            case SMALLINT -> (int) row.getShort(index);
            case INTEGER, DATE -> row.getInt(index);
            case BIGINT, TIMESTAMP, TIMESTAMPTZ -> row.getLong(index);
            case REAL -> row.getFloat(index);
            case DOUBLE -> row.getDouble(index);
            case VARCHAR -> text(row, index);
            case BLOB -> row.getBinary(index).clone();
            case UUID -> UUID.fromString(text(row, index));
            case TIME -> timeMicros(text(row, index));
        };
    }

    /** As {@link #store}, for manifests, where a timestamp is Paimon's own. */
    static @Nullable Object storeDeclared(DataType type, @Nullable Object value) {
        return value != null && isTimestamp(type)
                ? org.apache.paimon.data.Timestamp.fromMicros((Long) value)
                : store(type, value);
    }

    /** The reverse of {@link #storeDeclared}. */
    static @Nullable Object loadDeclared(DataType type, DataGetters row, int index) {
        if (row.isNullAt(index) || !isTimestamp(type)) {
            return load(type, row, index);
        }
        org.apache.paimon.data.Timestamp time = row.getTimestamp(index, MICROSECOND_DIGITS);
        // For minus infinity the product wraps around and the sum wraps back.
        return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
    }

    private static String text(DataGetters row, int index) {
        return new String(row.getString(index).toBytes(), UTF_8);
    }

    /**
     * Spelled as DuckDB and Postgres do, without trailing zeros, since an engine may compare the text to a constant's
     * instead of casting it. Not by way of LocalTime, which has no 24:00:00.
     */
    private static String timeText(long micros) {
        long seconds = micros / MICROS_PER_SECOND;
        String text =
                digits(seconds / 3600, 100) + ":" + digits(seconds / 60 % 60, 100) + ":" + digits(seconds % 60, 100);
        long fraction = micros % MICROS_PER_SECOND;
        long limit = MICROS_PER_SECOND;
        while (fraction > 0 && fraction % 10 == 0) {
            fraction /= 10;
            limit /= 10;
        }
        return fraction == 0 ? text : text + "." + digits(fraction, limit);
    }

    private static String digits(long value, long limit) {
        return Long.toString(limit + value).substring(1);
    }

    private static long timeMicros(String text) {
        long minutes = Long.parseLong(text, 0, 2, 10) * 60 + Long.parseLong(text, 3, 5, 10);
        return minutes * 60 * MICROS_PER_SECOND
                + new BigDecimal(text.substring("00:00:".length()))
                        .movePointRight(MICROSECOND_DIGITS)
                        .longValueExact();
    }
}
