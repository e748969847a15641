package io.streamhouse.storage.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.TableSchema;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A primary key as bytes. Equal keys have equal bytes, and bytes sort as the values do, text by its UTF-8. */
public final class Key implements Comparable<Key> {
    private final byte[] bytes;

    private Key(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Takes ownership of what {@link #bytes} returned. */
    public static Key wrap(byte[] bytes) {
        return new Key(bytes);
    }

    /** The key of a row. Only its key columns are read. */
    public static Key of(TableSchema schema, @Nullable Object[] row) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(16);
        for (int index : schema.key()) {
            append(out, requireNonNull(row[index], "a key column is NULL"));
        }
        return new Key(out.toByteArray());
    }

    private static void append(ByteArrayOutputStream out, Object value) {
        if (value instanceof Integer number) {
            bigEndian(out, number ^ Integer.MIN_VALUE, Integer.BYTES);
        } else if (value instanceof Long number) {
            bigEndian(out, number ^ Long.MIN_VALUE, Long.BYTES);
        } else if (value instanceof String text) {
            terminated(out, text.getBytes(UTF_8));
        } else if (value instanceof byte[] binary) {
            terminated(out, binary);
        } else if (value instanceof Boolean flag) {
            out.write(flag ? 1 : 0);
        } else if (value instanceof UUID uuid) {
            bigEndian(out, uuid.getMostSignificantBits(), Long.BYTES);
            bigEndian(out, uuid.getLeastSignificantBits(), Long.BYTES);
        } else if (value instanceof BigDecimal decimal) {
            BigInteger unscaled = decimal.unscaledValue();
            bigEndian(out, unscaled.shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE, Long.BYTES);
            bigEndian(out, unscaled.longValue(), Long.BYTES);
        } else if (value instanceof Double || value instanceof Float) {
            long bits = Double.doubleToLongBits(((Number) value).doubleValue());
            bigEndian(out, bits < 0 ? ~bits : bits ^ Long.MIN_VALUE, Long.BYTES);
        } else {
            throw new IllegalArgumentException("not a key value: " + value.getClass());
        }
    }

    private static void bigEndian(ByteArrayOutputStream out, long value, int size) {
        for (int shift = (size - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            out.write((int) (value >>> shift));
        }
    }

    /** Zero is written as 00 FF and the end as 00 00, so that a prefix sorts first. */
    private static void terminated(ByteArrayOutputStream out, byte[] value) {
        for (byte each : value) {
            out.write(each);
            if (each == 0) {
                out.write(0xFF);
            }
        }
        out.write(0);
        out.write(0);
    }

    /** The value of a key that is one BIGINT. */
    public long asLong() {
        return ByteBuffer.wrap(bytes).getLong() ^ Long.MIN_VALUE;
    }

    /** Not a copy: do not change it. */
    public byte[] bytes() {
        return bytes;
    }

    @Override
    public int compareTo(Key other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Key key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
