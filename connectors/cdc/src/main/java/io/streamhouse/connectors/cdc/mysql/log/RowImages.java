package io.streamhouse.connectors.cdc.mysql.log;

import io.streamhouse.storage.cut.DivergedException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Splits a row event into rows, and those into each column's stored bytes. */
public final class RowImages {
    /** Takes one row's change. An insert has no before, and a delete no after. A NULL is null. */
    public interface Receiver {
        void accept(byte @Nullable [][] before, byte @Nullable [][] after);
    }

    /** By how many decimal digits are left over from groups of nine. */
    private static final int[] DIGIT_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4};

    private RowImages() {}

    /** Throws {@link DivergedException} if the event does not have whole rows. */
    public static void split(TableMap table, LogMessage.Rows rows, Receiver receiver) {
        if (rows.bytes()[0] == LogMessage.Rows.PARTIAL_UPDATES) {
            throw new DivergedException(
                    "a session with binlog_row_value_options = PARTIAL_JSON logged only part of a value");
        }
        Bytes in = new Bytes(rows.bytes()).skip(1 + 6 + 2);
        in.skip((int) in.little(2) - 2);
        int width = (int) in.packed();
        if (width != table.fields().size()) {
            throw new DivergedException("it has a column of a type that is not known");
        }
        for (int image = rows.inserts() || rows.deletes() ? 1 : 2; image > 0; image--) {
            if (BitSet.valueOf(in.take((width + 7) / 8)).nextClearBit(0) < width) {
                throw new DivergedException("a session whose binlog_row_image is not FULL logged only part of a row");
            }
        }
        while (in.remaining() > 0) {
            receiver.accept(rows.inserts() ? null : row(table, in), rows.deletes() ? null : row(table, in));
        }
    }

    private static byte[][] row(TableMap table, Bytes in) {
        byte[][] cells = new byte[table.fields().size()][];
        byte[] nulls = in.take((cells.length + 7) / 8);
        for (int index = 0; index < cells.length; index++) {
            if ((nulls[index / 8] & 1 << index % 8) == 0) {
                cells[index] = in.take(length(table.fields().get(index), in));
            }
        }
        return cells;
    }

    private static int length(TableMap.Field field, Bytes in) {
        int fraction = (field.scale() + 1) / 2;
        return switch (field.type()) {
            case TINY, YEAR -> 1;
            case SHORT -> 2;
            case INT24, DATE -> 3;
            case LONG, FLOAT -> 4;
            case LONGLONG, DOUBLE -> 8;
            case TIME_V2 -> 3 + fraction;
            case TIMESTAMP_V2 -> 4 + fraction;
            case DATETIME_V2 -> 5 + fraction;
            case NEWDECIMAL -> digitBytes(field.size() - field.scale()) + digitBytes(field.scale());
            case BIT, ENUM, SET -> field.size();
            case STRING, VARCHAR -> (int) in.little(field.size() < 256 ? 1 : 2);
            case BLOB, JSON, GEOMETRY, VECTOR -> Math.toIntExact(in.little(field.size()));
            default ->
                throw new DivergedException(
                        "it has a column that is stored as " + field.type() + ", which is not known");
        };
    }

    private static int digitBytes(int digits) {
        return digits / 9 * 4 + DIGIT_BYTES[digits % 9];
    }
}
