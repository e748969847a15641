package io.streamhouse.catalog.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Rows as bytes, for sorting them on disk and for version 1 of the engines' routes, which fixes the layout. For one thread. */
public final class RowCodec {
    private final List<DataType> types;
    private ByteBuffer out = ByteBuffer.allocate(256);

    public RowCodec(TableSchema schema) {
        this(schema.columns().stream().map(Column::type).toList());
    }

    public RowCodec(List<DataType> types) {
        this.types = types;
    }

    /** The row, behind one byte of the caller's own. */
    public byte[] encode(byte flags, @Nullable Object[] row) {
        out.clear().put(flags);
        for (int column = 0; column < row.length; column++) {
            write(types.get(column), row[column]);
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    public static byte flags(byte[] encoded) {
        return encoded[0];
    }

    public @Nullable Object[] decode(byte[] encoded) {
        ByteBuffer in = ByteBuffer.wrap(encoded).position(1);
        @Nullable Object[] row = new Object[types.size()];
        for (int column = 0; column < row.length; column++) {
            row[column] = read(types.get(column), in);
        }
        return row;
    }

    private void write(DataType type, @Nullable Object value) {
        reserve(1 + 2 * Long.BYTES);
        out.put((byte) (value == null ? 0 : 1));
        if (value == null) {
            return;
        }
        if (type instanceof DataType.Primitive primitive) {
            switch (primitive) {
                case BOOLEAN -> out.put((byte) ((Boolean) value ? 1 : 0));
                case SMALLINT, INTEGER, DATE -> out.putInt((Integer) value);
                case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> out.putLong((Long) value);
                case REAL -> out.putFloat((Float) value);
                case DOUBLE -> out.putDouble((Double) value);
                case VARCHAR -> writeBytes(((String) value).getBytes(UTF_8));
                case BLOB -> writeBytes((byte[]) value);
                case UUID ->
                    out.putLong(((UUID) value).getMostSignificantBits())
                            .putLong(((UUID) value).getLeastSignificantBits());
            }
        } else if (type instanceof DataType.ListOf list) {
            List<?> elements = (List<?>) value;
            out.putInt(elements.size());
            elements.forEach(element -> write(list.element(), element));
        } else {
            int scale = ((DataType.Decimal) type).scale();
            writeBytes(((BigDecimal) value)
                    .setScale(scale, RoundingMode.UNNECESSARY)
                    .unscaledValue()
                    .toByteArray());
        }
    }

    private void writeBytes(byte[] bytes) {
        reserve(Integer.BYTES + bytes.length);
        out.putInt(bytes.length).put(bytes);
    }

    private void reserve(int bytes) {
        if (out.remaining() < bytes) {
            out = ByteBuffer.allocate(Math.addExact(out.capacity(), Math.max(out.capacity() / 2, bytes)))
                    .put(out.flip());
        }
    }

    private static @Nullable Object read(DataType type, ByteBuffer in) {
        if (in.get() == 0) {
            return null;
        }
        if (type instanceof DataType.Primitive primitive) {
            return switch (primitive) {
                case BOOLEAN -> in.get() != 0;
                case SMALLINT, INTEGER, DATE -> in.getInt();
                case BIGINT, TIME, TIMESTAMP, TIMESTAMPTZ -> in.getLong();
                case REAL -> in.getFloat();
                case DOUBLE -> in.getDouble();
                case VARCHAR -> new String(readBytes(in), UTF_8);
                case BLOB -> readBytes(in);
                case UUID -> new UUID(in.getLong(), in.getLong());
            };
        }
        if (type instanceof DataType.ListOf list) {
            @Nullable Object[] elements = new Object[length(in)];
            for (int index = 0; index < elements.length; index++) {
                elements[index] = read(list.element(), in);
            }
            return Arrays.asList(elements);
        }
        return new BigDecimal(new BigInteger(readBytes(in)), ((DataType.Decimal) type).scale());
    }

    /** Rows also come from clients, so a length is checked before anything of that size is made. */
    private static int length(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException("a value is longer than its row");
        }
        return length;
    }

    private static byte[] readBytes(ByteBuffer in) {
        byte[] bytes = new byte[length(in)];
        in.get(bytes);
        return bytes;
    }
}
