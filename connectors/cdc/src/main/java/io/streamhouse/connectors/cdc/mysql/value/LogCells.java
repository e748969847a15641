package io.streamhouse.connectors.cdc.mysql.value;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import io.streamhouse.connectors.cdc.mysql.log.Bytes;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import java.time.LocalDate;
import java.util.Arrays;

/** Makes {@linkplain Family cells} of the bytes that the binary log has for a value. */
public final class LogCells {
    private static final int[] FRACTION_MICROS = {0, 10_000, 100, 1};

    private LogCells() {}

    /** Whether the log's column is laid out as this column would be. */
    public static boolean matches(SourceColumn column, TableMap.Field field) {
        return column.family().isLoggedAs(field.type())
                && switch (column.family()) {
                    case DECIMAL -> column.size() == field.size() && column.scale() == field.scale();
                    case TIME, DATETIME, TIMESTAMP -> column.scale() == field.scale();
                    default -> true;
                };
    }

    /** May change the bytes. */
    public static Object read(SourceColumn column, byte[] bytes) {
        Bytes in = new Bytes(bytes);
        return switch (column.family()) {
            case INTEGER -> {
                int spare = column.unsigned() ? 0 : Long.SIZE - Byte.SIZE * bytes.length;
                yield in.little(bytes.length) << spare >> spare;
            }
            case YEAR -> bytes[0] == 0 ? 0L : 1900L + in.next();
            case BIT -> in.big(bytes.length);
            case ENUM, SET -> in.little(bytes.length);
            case DECIMAL -> AbstractRowsEventDataDeserializer.asBigDecimal(column.size(), column.scale(), bytes);
            case FLOAT -> Float.intBitsToFloat((int) in.little(4));
            case DOUBLE -> Double.longBitsToDouble(in.little(8));
            case DATE -> {
                int date = (int) in.little(3);
                yield new Moment(date >> 9, date >> 5 & 15, date & 31, 0);
            }
            case DATETIME -> Moment.unpack(packed(in, 5));
            case TIME -> Moment.unpackTime(packed(in, 3));
            case TIMESTAMP -> timestamp(in);
            case JSON -> BinaryJson.text(bytes);
            // The log leaves out the zeros that pad a fixed binary string.
            case BINARY -> bytes.length < column.size() ? Arrays.copyOf(bytes, column.size()) : bytes;
            case TEXT, GEOMETRY -> bytes;
        };
    }

    /** The whole part and the fraction are one number, offset by half its range so that it sorts as bytes. */
    private static long packed(Bytes in, int wholeBytes) {
        int fractionBits = Byte.SIZE * (in.remaining() - wholeBytes);
        long half = 1L << (Byte.SIZE * in.remaining() - 1);
        long value = in.big(in.remaining()) - half;
        long size = Math.abs(value);
        long fraction = (size & ((1L << fractionBits) - 1)) * FRACTION_MICROS[fractionBits / Byte.SIZE];
        return Long.signum(value) * ((size >> fractionBits << 24) + fraction);
    }

    private static Moment timestamp(Bytes in) {
        long micros = in.big(4) * Moment.SECOND_MICROS;
        if (micros == 0) {
            return Moment.ZERO;
        }
        micros += FRACTION_MICROS[in.remaining()] * in.big(in.remaining());
        LocalDate date = LocalDate.ofEpochDay(micros / Moment.DAY_MICROS);
        return new Moment(date.getYear(), date.getMonthValue(), date.getDayOfMonth(), micros % Moment.DAY_MICROS);
    }
}
