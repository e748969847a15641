package io.streamhouse.connectors.cdc.mysql.log;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import io.streamhouse.catalog.table.TableName;
import java.util.ArrayList;
import java.util.List;

/** Names a table, and says how its columns are laid out in the row events that follow. */
@SuppressWarnings("ArrayRecordComponent") // The bytes are only kept for a spool.
public record TableMap(long id, TableName name, List<Field> fields, byte[] bytes) implements LogMessage {
    /**
     * One column's layout.
     *
     * @param size a string's greatest length in bytes, the bytes of a large value's length, a decimal's precision, or the bytes of an enum, a set or a bit field
     * @param scale the digits after the point
     */
    public record Field(ColumnType type, int size, int scale) {}

    /** From the event's body. */
    public static TableMap decode(byte[] body) {
        Bytes in = new Bytes(body);
        long id = in.little(6);
        String database = in.skip(2).text((int) in.packed());
        String table = in.skip(1).text((int) in.packed());
        byte[] types = in.skip(1).take((int) in.packed());
        in.packed();
        List<Field> fields = new ArrayList<>(types.length);
        for (byte code : types) {
            ColumnType type = ColumnType.byCode(code & 0xff);
            if (type == null) {
                // The columns from here on cannot be found, so the table's rows will not match any shape.
                return new TableMap(id, new TableName(database, table), List.of(), body);
            }
            fields.add(field(type, in));
        }
        return new TableMap(id, new TableName(database, table), fields, body);
    }

    private static Field field(ColumnType type, Bytes in) {
        return switch (type) {
            case FLOAT, DOUBLE, BLOB, JSON, GEOMETRY, VECTOR -> new Field(type, in.next(), 0);
            case VARCHAR -> new Field(type, (int) in.little(2), 0);
            case NEWDECIMAL -> new Field(type, in.next(), in.next());
            case BIT -> new Field(type, Integer.signum(in.next()) + in.next(), 0);
            case TIME_V2, DATETIME_V2, TIMESTAMP_V2 -> new Field(type, 0, in.next());
            case STRING -> {
                // The first byte is the real type, with two bits of it lent, inverted, to the length.
                int first = in.next();
                yield new Field(ColumnType.byCode(first | 0x30), (~first & 0x30) << 4 | in.next(), 0);
            }
            default -> new Field(type, 0, 0);
        };
    }
}
