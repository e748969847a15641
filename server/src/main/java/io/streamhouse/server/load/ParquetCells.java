package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.server.load.Records.Literal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Parquet's types as ours, and its values as cells. What we have no type for becomes text, JSON if it is nested. */
final class ParquetCells {
    private static final long JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int UNSIGNED_LONG_DIGITS = 20;

    private ParquetCells() {}

    static DataType type(Type field) {
        if (!field.isRepetition(Type.Repetition.REPEATED) && !isList(field)) {
            return field.isPrimitive() ? type(field.asPrimitiveType()) : Primitive.VARCHAR;
        }
        Type element = field;
        if (isList(field)) {
            element = field.asGroupType().getType(0);
            element = wrapsElement(field.asGroupType()) ? element.asGroupType().getType(0) : element;
        }
        return element.isPrimitive() ? new DataType.ListOf(type(element.asPrimitiveType())) : Primitive.VARCHAR;
    }

    private static DataType type(PrimitiveType field) {
        LogicalTypeAnnotation logical = field.getLogicalTypeAnnotation();
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return decimal.getPrecision() > DataType.Decimal.MAX_PRECISION
                    ? Primitive.VARCHAR
                    : new DataType.Decimal(decimal.getPrecision(), decimal.getScale());
        }
        if (logical instanceof IntLogicalTypeAnnotation integer) {
            int bits = integer.getBitWidth() + (integer.isSigned() ? 0 : 1);
            if (bits > Long.SIZE) {
                return new DataType.Decimal(UNSIGNED_LONG_DIGITS, 0);
            }
            return bits <= Short.SIZE
                    ? Primitive.SMALLINT
                    : bits <= Integer.SIZE ? Primitive.INTEGER : Primitive.BIGINT;
        }
        if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
            return timestamp.isAdjustedToUTC() ? Primitive.TIMESTAMPTZ : Primitive.TIMESTAMP;
        }
        if (logical instanceof TimeLogicalTypeAnnotation) {
            return Primitive.TIME;
        }
        if (logical instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation) {
            return Primitive.DATE;
        }
        if (logical instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
            return Primitive.UUID;
        }
        if (logical instanceof LogicalTypeAnnotation.Float16LogicalTypeAnnotation) {
            return Primitive.REAL;
        }
        return switch (field.getPrimitiveTypeName()) {
            case BOOLEAN -> Primitive.BOOLEAN;
            case INT32 -> Primitive.INTEGER;
            case INT64 -> Primitive.BIGINT;
            case INT96 -> Primitive.TIMESTAMP;
            case FLOAT -> Primitive.REAL;
            case DOUBLE -> Primitive.DOUBLE;
            case BINARY, FIXED_LEN_BYTE_ARRAY -> isText(logical) ? Primitive.VARCHAR : Primitive.BLOB;
        };
    }

    static @Nullable Object cell(Group group, int field) throws CharacterCodingException {
        int count = group.getFieldRepetitionCount(field);
        if (!group.getType().getType(field).isRepetition(Type.Repetition.REPEATED)) {
            return count == 0 ? null : value(group, field, 0);
        }
        List<@Nullable Object> elements = new ArrayList<>();
        boolean wrapped = isList(group.getType()) && wrapsElement(group.getType());
        for (int index = 0; index < count; index++) {
            elements.add(wrapped ? cell(group.getGroup(field, index), 0) : value(group, field, index));
        }
        return JsonCells.list(elements);
    }

    private static @Nullable Object value(Group group, int field, int index) throws CharacterCodingException {
        Type type = group.getType().getType(field);
        if (!type.isPrimitive()) {
            return isList(type) ? cell(group.getGroup(field, index), 0) : object(group.getGroup(field, index));
        }
        LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
        return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
            case BOOLEAN, FLOAT, DOUBLE -> new Literal(group.getValueToString(field, index));
            case INT32 -> integer(logical, group.getInteger(field, index), Integer.MAX_VALUE);
            case INT64 -> integer(logical, group.getLong(field, index), Long.MAX_VALUE);
            case INT96 -> {
                ByteBuffer bytes =
                        ByteBuffer.wrap(group.getInt96(field, index).getBytes()).order(ByteOrder.LITTLE_ENDIAN);
                long nanos = bytes.getLong();
                yield LocalDate.ofEpochDay(bytes.getInt() - JULIAN_DAY_OF_1970)
                        .atStartOfDay()
                        .plusNanos(nanos)
                        .toString();
            }
            case BINARY, FIXED_LEN_BYTE_ARRAY -> binary(logical, group.getBinary(field, index));
        };
    }

    private static Records.Nested object(Group group) throws CharacterCodingException {
        GroupType type = group.getType();
        StringJoiner members = new StringJoiner(",", "{", "}");
        if (type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation) {
            for (int index = 0; index < group.getFieldRepetitionCount(0); index++) {
                Group entry = group.getGroup(0, index);
                String key = Records.text(requireNonNull(cell(entry, 0)));
                members.add(JsonCells.member(key, entry.getType().getFieldCount() > 1 ? cell(entry, 1) : null));
            }
        } else {
            for (int field = 0; field < type.getFieldCount(); field++) {
                members.add(JsonCells.member(type.getFieldName(field), cell(group, field)));
            }
        }
        return new Records.Nested(members.toString(), null);
    }

    /** The largest value and its negative are how DuckDB, and so an export, writes infinite dates. */
    private static Object integer(@Nullable LogicalTypeAnnotation logical, long value, long largest) {
        String infinity = Math.abs(value) == largest ? (value < 0 ? "-infinity" : "infinity") : null;
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return new Literal(BigDecimal.valueOf(value, decimal.getScale()).toPlainString());
        }
        if (logical instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation) {
            return infinity != null ? infinity : LocalDate.ofEpochDay(value).toString();
        }
        if (logical instanceof TimeLogicalTypeAnnotation time) {
            LocalDateTime moment = moment(value, time.getUnit());
            return moment.getDayOfMonth() == 2 ? "24:00:00" : DateTimeFormatter.ISO_LOCAL_TIME.format(moment);
        }
        if (logical instanceof TimestampLogicalTypeAnnotation timestamp) {
            return infinity != null
                    ? infinity
                    : moment(value, timestamp.getUnit()) + (timestamp.isAdjustedToUTC() ? "Z" : "");
        }
        boolean unsigned = logical instanceof IntLogicalTypeAnnotation integer && !integer.isSigned();
        return new Literal(unsigned ? Long.toUnsignedString(value & (2 * largest + 1)) : Long.toString(value));
    }

    private static LocalDateTime moment(long value, LogicalTypeAnnotation.TimeUnit unit) {
        long perSecond =
                switch (unit) {
                    case MILLIS -> 1_000;
                    case MICROS -> 1_000_000;
                    case NANOS -> NANOS_PER_SECOND;
                };
        int nanos = (int) (Math.floorMod(value, perSecond) * (NANOS_PER_SECOND / perSecond));
        return LocalDateTime.ofEpochSecond(Math.floorDiv(value, perSecond), nanos, ZoneOffset.UTC);
    }

    private static Object binary(@Nullable LogicalTypeAnnotation logical, Binary value)
            throws CharacterCodingException {
        if (isText(logical)) {
            return UTF_8.newDecoder().decode(value.toByteBuffer()).toString();
        }
        byte[] bytes = value.getBytes();
        if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
            return new Literal(new BigDecimal(new BigInteger(bytes), decimal.getScale()).toPlainString());
        }
        if (logical instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
            ByteBuffer halves = ByteBuffer.wrap(bytes);
            return new UUID(halves.getLong(), halves.getLong()).toString();
        }
        if (logical instanceof LogicalTypeAnnotation.Float16LogicalTypeAnnotation) {
            return new Literal(org.apache.parquet.schema.Types.required(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                    .length(2)
                    .as(logical)
                    .named("half")
                    .stringifier()
                    .stringify(value));
        }
        return bytes;
    }

    private static boolean isText(@Nullable LogicalTypeAnnotation logical) {
        return logical instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation
                || logical instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation
                || logical instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
    }

    private static boolean isList(Type type) {
        return type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation;
    }

    /** Whether a list has three levels. Older writers made the repeated field itself the element. */
    private static boolean wrapsElement(GroupType list) {
        Type repeated = list.getType(0);
        return !repeated.isPrimitive()
                && repeated.asGroupType().getFieldCount() == 1
                && !repeated.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
                && !repeated.getName().equals("array")
                && !repeated.getName().equals(list.getName() + "_tuple");
    }
}
