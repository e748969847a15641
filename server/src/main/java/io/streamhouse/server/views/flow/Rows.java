package io.streamhouse.server.views.flow;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.RowCodec;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of some types as bytes, of which none starts with another. */
final class Rows {
    private final RowCodec codec;

    Rows(List<DataType> types) {
        codec = new RowCodec(types);
    }

    byte[] exact(@Nullable Object[] row) {
        return codec.encode((byte) 0, row);
    }

    /** The same bytes for rows that SQL takes for equal. */
    byte[] key(@Nullable Object[] row) {
        return exact(Arrays.stream(row).map(Rows::canonical).toArray());
    }

    @Nullable
    Object[] read(byte[] bytes) {
        return codec.decode(bytes);
    }

    /** Zero has two signs, and NaN many forms. */
    static @Nullable Object canonical(@Nullable Object value) {
        if (value instanceof Double wide) {
            return wide.isNaN() ? Double.NaN : wide + 0.0;
        }
        if (value instanceof Float narrow) {
            return narrow.isNaN() ? Float.NaN : narrow + 0.0f;
        }
        return value;
    }

    static @Nullable Object[] joined(@Nullable Object[] first, @Nullable Object[] second) {
        @Nullable Object[] both = Arrays.copyOf(first, first.length + second.length, Object[].class);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    /** Roughly the memory that a row takes. */
    static long size(@Nullable Object[] row) {
        long bytes = 64;
        for (Object value : row) {
            bytes += value instanceof List<?> list
                    ? size(list.toArray())
                    : 24
                            + (value instanceof String text
                                    ? text.length()
                                    : value instanceof byte[] blob ? blob.length : 0);
        }
        return bytes;
    }
}
