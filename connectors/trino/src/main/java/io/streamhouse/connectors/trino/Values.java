package io.streamhouse.connectors.trino;

import static io.trino.spi.type.Timestamps.MICROSECONDS_PER_MILLISECOND;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_DAY;
import static io.trino.spi.type.Timestamps.PICOSECONDS_PER_MICROSECOND;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.trino.spi.block.ArrayBlock;
import io.trino.spi.block.ArrayBlockBuilder;
import io.trino.spi.block.Block;
import io.trino.spi.block.BlockBuilder;
import io.trino.spi.block.Fixed12Block;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.ValueBlock;
import io.trino.spi.type.ArrayType;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.DateTimeEncoding;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.Decimals;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.Int128;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.LongTimestampWithTimeZone;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimeType;
import io.trino.spi.type.TimeZoneKey;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TimestampWithTimeZoneType;
import io.trino.spi.type.Type;
import io.trino.spi.type.TypeUtils;
import io.trino.spi.type.UuidType;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Our types and values as Trino's. Trino has no infinite dates or timestamps and no 24:00:00. Each of those becomes a
 * stand-in that compares as it does, which {@link #isStandIn} tells from a true value and which no query may return.
 */
final class Values {
    /** Trino keeps a timestamp's milliseconds and its zone in 64 bits. */
    private static final long MAX_ZONED_MILLIS = (1L << 51) - 1;

    private Values() {}

    static Type trinoType(DataType type) {
        if (type instanceof DataType.ListOf list) {
            return new ArrayType(trinoType(list.element()));
        }
        if (type instanceof DataType.Decimal decimal) {
            return DecimalType.createDecimalType(decimal.precision(), decimal.scale());
        }
        return switch ((Primitive) type) {
            case BOOLEAN -> BooleanType.BOOLEAN;
            case SMALLINT -> SmallintType.SMALLINT;
            case INTEGER -> IntegerType.INTEGER;
            case BIGINT -> BigintType.BIGINT;
            case REAL -> RealType.REAL;
            case DOUBLE -> DoubleType.DOUBLE;
            case VARCHAR -> VarcharType.VARCHAR;
            case BLOB -> VarbinaryType.VARBINARY;
            case UUID -> UuidType.UUID;
            case DATE -> DateType.DATE;
            case TIME -> TimeType.TIME_MICROS;
            case TIMESTAMP -> TimestampType.TIMESTAMP_MICROS;
            case TIMESTAMPTZ -> TimestampWithTimeZoneType.TIMESTAMP_TZ_MICROS;
        };
    }

    /** A list's elements' type, or else the type itself. */
    static DataType element(DataType type) {
        return type instanceof DataType.ListOf list ? list.element() : type;
    }

    static void write(DataType type, Type trinoType, BlockBuilder out, @Nullable Object value) {
        if (value == null) {
            out.appendNull();
        } else if (type instanceof DataType.ListOf list) {
            Type elementType = ((ArrayType) trinoType).getElementType();
            ((ArrayBlockBuilder) out)
                    .buildEntry(elements -> ((List<?>) value)
                            .forEach(element -> write(list.element(), elementType, elements, element)));
        } else {
            TypeUtils.writeNativeValue(trinoType, out, toTrino(type, value));
        }
    }

    /** Not for lists. */
    static Object toTrino(DataType type, Object value) {
        if (type instanceof DataType.Decimal decimal) {
            BigInteger unscaled = ((BigDecimal) value).setScale(decimal.scale()).unscaledValue();
            return decimal.precision() <= Decimals.MAX_SHORT_PRECISION
                    ? (Object) unscaled.longValueExact()
                    : Int128.valueOf(unscaled);
        }
        return switch ((Primitive) type) {
            case BOOLEAN, BIGINT, DOUBLE, TIMESTAMP -> value;
            case SMALLINT, INTEGER, DATE -> ((Integer) value).longValue();
            case REAL -> (long) Float.floatToRawIntBits((Float) value);
            case VARCHAR -> Slices.utf8Slice((String) value);
            case BLOB -> Slices.wrappedBuffer((byte[]) value);
            case UUID -> UuidType.javaUuidToTrinoUuid((UUID) value);
            case TIME -> (Long) value * PICOSECONDS_PER_MICROSECOND;
            case TIMESTAMPTZ ->
                LongTimestampWithTimeZone.fromEpochMillisAndFraction(
                        Math.clamp(
                                Math.floorDiv((Long) value, MICROSECONDS_PER_MILLISECOND),
                                -MAX_ZONED_MILLIS,
                                MAX_ZONED_MILLIS),
                        Math.floorMod((Long) value, MICROSECONDS_PER_MILLISECOND) * PICOSECONDS_PER_MICROSECOND,
                        TimeZoneKey.UTC_KEY);
        };
    }

    /** The reverse of {@link #toTrino}. */
    static Object fromTrino(DataType type, Object value) {
        if (type instanceof DataType.Decimal decimal) {
            return new BigDecimal(
                    value instanceof Int128 wide ? wide.toBigInteger() : BigInteger.valueOf((Long) value),
                    decimal.scale());
        }
        return switch ((Primitive) type) {
            case BOOLEAN, BIGINT, DOUBLE, TIMESTAMP -> value;
            case SMALLINT, INTEGER, DATE -> Math.toIntExact((Long) value);
            case REAL -> Float.intBitsToFloat(Math.toIntExact((Long) value));
            case VARCHAR -> ((Slice) value).toStringUtf8();
            case BLOB -> ((Slice) value).getBytes();
            case UUID -> UuidType.trinoUuidToJavaUuid((Slice) value);
            case TIME -> (Long) value / PICOSECONDS_PER_MICROSECOND;
            case TIMESTAMPTZ -> micros((LongTimestampWithTimeZone) value);
        };
    }

    static long micros(LongTimestampWithTimeZone time) {
        return time.getEpochMillis() * MICROSECONDS_PER_MILLISECOND
                + time.getPicosOfMilli() / PICOSECONDS_PER_MICROSECOND;
    }

    static boolean mayHaveStandIns(DataType type) {
        return element(type) == Primitive.DATE || isMicroseconds(element(type));
    }

    /** Whether its values are counts of microseconds. */
    static boolean isMicroseconds(DataType type) {
        return type == Primitive.TIME || type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMPTZ;
    }

    /** Whether the value is a stand-in, or a list with one. */
    static boolean isStandIn(DataType type, Block block, int position) {
        if (block.isNull(position)) {
            return false;
        }
        ValueBlock values = block.getUnderlyingValueBlock();
        int index = block.getUnderlyingValuePosition(position);
        if (type instanceof DataType.ListOf list) {
            Block elements = ((ArrayBlock) values).getArray(index);
            return IntStream.range(0, elements.getPositionCount())
                    .anyMatch(each -> isStandIn(list.element(), elements, each));
        }
        return type instanceof Primitive primitive
                && switch (primitive) {
                    case DATE -> Math.abs((long) ((IntArrayBlock) values).getInt(index)) >= Integer.MAX_VALUE;
                    case TIME -> ((LongArrayBlock) values).getLong(index) >= PICOSECONDS_PER_DAY;
                    case TIMESTAMP -> Math.abs(((LongArrayBlock) values).getLong(index)) == Long.MAX_VALUE;
                    case TIMESTAMPTZ ->
                        Math.abs(DateTimeEncoding.unpackMillisUtc(((Fixed12Block) values).getFixed12First(index)))
                                >= MAX_ZONED_MILLIS;
                    default -> false;
                };
    }
}
