package io.streamhouse.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Makes the body of a Prometheus remote write, with no code in common with what reads it. */
public final class RemoteWriteBody {
    public static final double STALE = Double.longBitsToDouble(0x7FF0_0000_0000_0002L);

    private final ByteArrayOutputStream message = new ByteArrayOutputStream();

    /** The labels are names and values in turn. Times are in milliseconds. */
    public RemoteWriteBody add(List<String> labels, long firstTime, long step, double... values) {
        ByteArrayOutputStream series = series(labels);
        for (int index = 0; index < values.length; index++) {
            ByteArrayOutputStream sample = new ByteArrayOutputStream();
            sample.write(1 << 3 | 1);
            sample.writeBytes(ByteBuffer.allocate(8)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putDouble(values[index])
                    .array());
            sample.write(2 << 3);
            number(sample, firstTime + index * step);
            field(series, 2, sample.toByteArray());
        }
        field(message, 1, series.toByteArray());
        return this;
    }

    /** A series with one empty native histogram. */
    public RemoteWriteBody addHistogram(List<String> labels) {
        ByteArrayOutputStream series = series(labels);
        field(series, 4, new byte[0]);
        field(message, 1, series.toByteArray());
        return this;
    }

    private static ByteArrayOutputStream series(List<String> labels) {
        ByteArrayOutputStream series = new ByteArrayOutputStream();
        for (int at = 0; at < labels.size(); at += 2) {
            ByteArrayOutputStream label = new ByteArrayOutputStream();
            field(label, 1, labels.get(at).getBytes(UTF_8));
            field(label, 2, labels.get(at + 1).getBytes(UTF_8));
            field(series, 1, label.toByteArray());
        }
        return series;
    }

    public byte[] message() {
        return message.toByteArray();
    }

    public byte[] bytes() {
        return packed(message());
    }

    /** In Snappy's format, as one literal. */
    public static byte[] packed(byte[] message) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        number(packed, message.length);
        if (message.length > 0) {
            packed.write(63 << 2);
            packed.writeBytes(ByteBuffer.allocate(4)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(message.length - 1)
                    .array());
            packed.writeBytes(message);
        }
        return packed.toByteArray();
    }

    private static void field(ByteArrayOutputStream into, int field, byte[] bytes) {
        into.write(field << 3 | 2);
        number(into, bytes.length);
        into.writeBytes(bytes);
    }

    private static void number(ByteArrayOutputStream into, long number) {
        long rest = number;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            into.write((int) rest | 0x80);
        }
        into.write((int) rest);
    }
}
