package io.streamhouse.storage.cut;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The first 128 bits of SHA-256 over a row's values. Stored keys are made of it, so it must never change. */
final class RowDigest {
    private final MessageDigest sha;
    private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);
    private long bytes;

    RowDigest() {
        try {
            sha = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Of the first {@code width} values. */
    UUID of(@Nullable Object[] row, int width) {
        for (int index = 0; index < width; index++) {
            addValue(row[index]);
        }
        ByteBuffer digest = ByteBuffer.wrap(sha.digest());
        return new UUID(digest.getLong(), digest.getLong());
    }

    /** How much has been digested so far. */
    long bytes() {
        return bytes;
    }

    private void addValue(@Nullable Object value) {
        sha.update((byte) (value == null ? 0 : 1));
        if (value instanceof Integer || value instanceof Long) {
            addWord(((Number) value).longValue());
        } else if (value instanceof Float || value instanceof Double) {
            addWord(Double.doubleToLongBits(((Number) value).doubleValue()));
        } else if (value instanceof Boolean flag) {
            addWord(flag ? 1 : 0);
        } else if (value instanceof UUID uuid) {
            addWord(uuid.getMostSignificantBits());
            addWord(uuid.getLeastSignificantBits());
        } else if (value instanceof String text) {
            addBytes(text.getBytes(UTF_8));
        } else if (value instanceof byte[] binary) {
            addBytes(binary);
        } else if (value instanceof BigDecimal decimal) {
            addBytes(decimal.unscaledValue().toByteArray());
        } else if (value != null) {
            List<?> elements = (List<?>) value;
            addWord(elements.size());
            elements.forEach(this::addValue);
        }
    }

    private void addBytes(byte[] value) {
        addWord(value.length);
        sha.update(value);
        bytes += value.length;
    }

    private void addWord(long value) {
        sha.update(word.putLong(0, value).array());
        bytes += Long.BYTES;
    }
}
