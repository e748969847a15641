package io.streamhouse.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.sql.Result;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Postgres's binary forms: of results going out, and of parameters coming in. */
final class BinaryValues {
    private static final int EPOCH_DAYS = 10_957;
    private static final long DAY_MICROS = 86_400_000_000L;
    private static final int NEGATIVE = 0x4000;

    private BinaryValues() {}

    static byte[] of(PgType type, Object value) {
        if (type.array()) {
            return array(type.element(), (List<?>) value);
        }
        return switch (type.base()) {
            case BOOL -> new byte[] {(byte) ((Boolean) value ? 1 : 0)};
            case BYTEA -> (byte[]) value;
            case INT2 ->
                ByteBuffer.allocate(2).putShort(((Number) value).shortValue()).array();
            case INT4 -> int32(((Number) value).intValue());
            case INT8 -> int64(((Number) value).longValue());
            case FLOAT4 -> int32(Float.floatToIntBits(((Number) value).floatValue()));
            case FLOAT8 -> int64(Double.doubleToLongBits(((Number) value).doubleValue()));
            case NUMERIC -> numeric(new BigDecimal(value.toString()));
            case UUID -> HexFormat.of().parseHex(value.toString().replace("-", ""));
            case DATE -> int32(days(value.toString()));
            case TIME -> int64(timeMicros(value.toString()));
            case TIMESTAMP, TIMESTAMPTZ -> int64(micros(value.toString()));
            case INTERVAL -> {
                Interval interval = Interval.parse(value.toString());
                yield ByteBuffer.allocate(16)
                        .putLong(interval.micros())
                        .putInt(interval.days())
                        .putInt(interval.months())
                        .array();
            }
            default -> TextValues.of(type, value).getBytes(UTF_8);
        };
    }

    /** A parameter that is no array, as the text that a client could have sent in its place. */
    static String text(PgType.Base base, byte[] bytes) {
        if (base.bytes > 0 && base != PgType.Base.NAME && bytes.length != base.bytes) {
            throw new IllegalArgumentException("wrong length");
        }
        ByteBuffer value = ByteBuffer.wrap(bytes);
        return switch (base) {
            case BOOL -> Boolean.toString(value.get() != 0);
            case BYTEA -> "\\x" + HexFormat.of().formatHex(bytes);
            case INT2 -> Short.toString(value.getShort());
            case INT4 -> Integer.toString(value.getInt());
            case OID -> Integer.toUnsignedString(value.getInt());
            case INT8 -> Long.toString(value.getLong());
            case FLOAT4 -> Float.toString(value.getFloat());
            case FLOAT8 -> Double.toString(value.getDouble());
            case NUMERIC -> numericText(value);
            case UUID -> new UUID(value.getLong(), value.getLong()).toString();
            case DATE -> dateText(value.getInt());
            case TIME -> String.valueOf(Result.present(Primitive.TIME, value.getLong()));
            case TIMESTAMP -> timestampText(Primitive.TIMESTAMP, value.getLong());
            case TIMESTAMPTZ -> timestampText(Primitive.TIMESTAMPTZ, value.getLong());
            case INTERVAL ->
                value.getLong() + " microseconds " + value.getInt() + " days " + value.getInt() + " months";
            case JSONB -> Wire.text(Arrays.copyOfRange(bytes, 1, bytes.length));
            default -> Wire.text(bytes);
        };
    }

    /** The elements of a parameter that is an array, each as {@link #text} gives it. */
    static List<@Nullable String> elements(PgType.Base base, byte[] bytes) {
        ByteBuffer value = ByteBuffer.wrap(bytes);
        int dimensions = value.getInt();
        value.getInt(); // Whether it has NULLs, which the lengths tell too.
        if (value.getInt() != base.oid || dimensions < 0 || dimensions > 1) {
            throw new IllegalArgumentException("not a list of this type");
        }
        int count = dimensions == 0 ? 0 : (int) (value.getLong() >> 32);
        List<@Nullable String> elements = new ArrayList<>();
        while (elements.size() < count) {
            int length = value.getInt();
            elements.add(length == -1 ? null : text(base, Wire.bytes(value, length)));
        }
        return elements;
    }

    private static byte[] array(PgType element, List<?> values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(int32(values.isEmpty() ? 0 : 1));
        bytes.writeBytes(int32(values.stream().anyMatch(Objects::isNull) ? 1 : 0));
        bytes.writeBytes(int32(element.oid()));
        if (!values.isEmpty()) {
            bytes.writeBytes(int32(values.size()));
            bytes.writeBytes(int32(1));
        }
        for (Object value : values) {
            byte[] each = value == null ? new byte[0] : of(element, value);
            bytes.writeBytes(int32(value == null ? -1 : each.length));
            bytes.writeBytes(each);
        }
        return bytes.toByteArray();
    }

    /** Digits in base 10,000, with the weight of the first. */
    private static byte[] numeric(BigDecimal value) {
        int scale = Math.max(0, value.scale());
        int fractionGroups = (scale + 3) / 4;
        String digits = value.signum() == 0
                ? ""
                : value.abs().setScale(fractionGroups * 4).unscaledValue().toString();
        digits = "0".repeat(Math.floorMod(-digits.length(), 4)) + digits;
        int groups = digits.length() / 4;
        int weight = groups == 0 ? 0 : groups - fractionGroups - 1;
        while (groups > 0 && digits.startsWith("0000", groups * 4 - 4)) {
            groups--;
        }
        ByteBuffer bytes = ByteBuffer.allocate(8 + 2 * groups)
                .putShort((short) groups)
                .putShort((short) weight)
                .putShort((short) (value.signum() < 0 ? NEGATIVE : 0))
                .putShort((short) scale);
        for (int group = 0; group < groups; group++) {
            bytes.putShort((short) Integer.parseInt(digits, group * 4, group * 4 + 4, 10));
        }
        return bytes.array();
    }

    private static String numericText(ByteBuffer value) {
        int groups = Wire.count(value);
        int weight = value.getShort();
        int sign = Wire.count(value);
        int scale = Wire.count(value);
        if ((sign != 0 && sign != NEGATIVE) || groups > 100 || Math.abs(weight) > 100 || scale > 400) {
            throw new IllegalArgumentException("no decimal holds it");
        }
        BigDecimal sum = BigDecimal.ZERO;
        for (int group = 0; group < groups; group++) {
            sum = sum.add(BigDecimal.valueOf(value.getShort(), 4 * (group - weight)));
        }
        return (sign == 0 ? sum : sum.negate())
                .setScale(scale, RoundingMode.DOWN)
                .toPlainString();
    }

    private static int days(String iso) {
        if (iso.endsWith("infinity")) {
            return iso.startsWith("-") ? Integer.MIN_VALUE : Integer.MAX_VALUE;
        }
        return Math.toIntExact(LocalDate.parse(iso).toEpochDay() - EPOCH_DAYS);
    }

    private static long timeMicros(String iso) {
        return iso.startsWith("24") ? DAY_MICROS : LocalTime.parse(iso).toNanoOfDay() / 1_000;
    }

    private static long micros(String iso) {
        if (iso.endsWith("infinity")) {
            return iso.startsWith("-") ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        int split = iso.indexOf('T');
        return Math.addExact(
                Math.multiplyExact(DAY_MICROS, days(iso.substring(0, split))),
                timeMicros(iso.substring(split + 1).replace("Z", "")));
    }

    private static String dateText(int days) {
        if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
            return days > 0 ? "infinity" : "-infinity";
        }
        return LocalDate.ofEpochDay((long) days + EPOCH_DAYS).toString().replace("+", "");
    }

    private static String timestampText(Primitive type, long micros) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            return micros > 0 ? "infinity" : "-infinity";
        }
        return String.valueOf(Result.present(type, Math.addExact(micros, EPOCH_DAYS * DAY_MICROS)))
                .replace("+", "");
    }

    private static byte[] int32(int value) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    private static byte[] int64(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }
}
