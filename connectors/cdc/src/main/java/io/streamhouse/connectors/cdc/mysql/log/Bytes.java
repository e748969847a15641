package io.streamhouse.connectors.cdc.mysql.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/** Reads the numbers and strings of MySQL's binary formats. Past the end it throws. */
public final class Bytes {
    private final byte[] bytes;
    private final int end;
    private int at;

    public Bytes(byte[] bytes, int from, int end) {
        this.bytes = bytes;
        this.end = end;
        at = from;
    }

    public Bytes(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    public int remaining() {
        return end - at;
    }

    public Bytes skip(int count) {
        Objects.checkFromIndexSize(at, count, end);
        at += count;
        return this;
    }

    public int next() {
        return (int) little(1);
    }

    /** Unsigned, with the least significant byte first. */
    public long little(int count) {
        skip(count);
        long value = 0;
        for (int index = 1; index <= count; index++) {
            value = value << 8 | (bytes[at - index] & 0xff);
        }
        return value;
    }

    /** Unsigned, with the most significant byte first. */
    public long big(int count) {
        return count == 0 ? 0 : Long.reverseBytes(little(count)) >>> (Long.SIZE - 8 * count);
    }

    /** In one, three, four or nine bytes. */
    public long packed() {
        int first = next();
        return switch (first) {
            case 252 -> little(2);
            case 253 -> little(3);
            case 254 -> little(8);
            default -> first;
        };
    }

    public byte[] take(int count) {
        skip(count);
        return Arrays.copyOfRange(bytes, at - count, at);
    }

    public String text(int count) {
        skip(count);
        return new String(bytes, at - count, count, UTF_8);
    }
}
