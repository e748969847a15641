package io.streamhouse.server.prometheus;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Series;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The body of a remote write, version 1: a Protocol Buffers message, compressed with Snappy. Metadata and exemplars are passed over.
 *
 * @param series with their samples in the order given
 * @param histograms how many samples of native histograms it has besides
 */
record WriteRequest(List<Samples> series, long histograms) {
    private static final int MOST_BYTES = 32 << 20;
    private static final int MOST_SAMPLES = 500_000;
    private static final int MOST_LABELS = 1_000;
    private static final int MOST_LABEL_BYTES = 16 << 10;

    /** Each row of the table has its series' labels, so that a small request could fill a disk. */
    private static final long MOST_ROW_BYTES = 256 << 20;

    /** Snappy's best is 64 bytes for 3. */
    private static final int BEST_RATIO = 22;

    private static final long STALE_BITS = 0x7FF0_0000_0000_0002L;

    // A tag is a field's number, and in its last three bits the kind of its encoding.
    private static final int FIRST_NESTED = 1 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int SECOND_NESTED = 2 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int HISTOGRAM = 4 << 3 | WireFormat.WIRETYPE_LENGTH_DELIMITED;
    private static final int VALUE = 1 << 3 | WireFormat.WIRETYPE_FIXED64;
    private static final int TIME = 2 << 3 | WireFormat.WIRETYPE_VARINT;

    static WriteRequest decode(byte[] body) {
        try {
            int size = CodedInputStream.newInstance(body).readRawVarint32();
            if (size > MOST_BYTES) {
                throw tooLarge("unpacks to more than " + (MOST_BYTES >> 20) + " MiB");
            }
            if (size < 0 || size > (long) BEST_RATIO * body.length) {
                throw invalid("it cannot unpack to the size that it states");
            }
            byte[] message = new byte[size];
            new SnappyDecompressor().decompress(body, 0, body.length, message, 0, size);
            return new Decoder(CodedInputStream.newInstance(message)).request();
        } catch (MalformedInputException | IllegalArgumentException e) {
            throw invalid("it is not compressed with Snappy");
        } catch (IOException e) {
            throw invalid("it is cut short, or has text that is not UTF-8");
        }
    }

    private static StreamhouseException invalid(String why) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "The body is not a remote write: " + why,
                "Nothing was written. Send a prometheus.WriteRequest in Snappy's block format.");
    }

    private static StreamhouseException tooLarge(String how) {
        return new StreamhouseException(
                ErrorCode.REQUEST_TOO_LARGE,
                "The remote write " + how,
                "Nothing was written. Lower max_samples_per_send, or drop long labels.");
    }

    /** One pass over the message. */
    private static final class Decoder {
        private final CodedInputStream input;
        private final List<Samples> series = new ArrayList<>();
        private long[] times = new long[16];
        private double[] values = new double[16];
        private long histograms;
        private long samples;
        private long rowBytes;
        private long weight;

        Decoder(CodedInputStream input) {
            this.input = input;
        }

        WriteRequest request() throws IOException {
            for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
                if (tag == FIRST_NESTED) {
                    series();
                } else {
                    skip(tag);
                }
            }
            return new WriteRequest(series, histograms);
        }

        private void series() throws IOException {
            int outer = input.pushLimit(input.readRawVarint32());
            Map<String, String> labels = new HashMap<>();
            long labelBytes = 0;
            int count = 0;
            for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
                switch (tag) {
                    case FIRST_NESTED -> labelBytes += label(labels);
                    case SECOND_NESTED -> sample(count++);
                    default -> {
                        histograms += tag == HISTOGRAM ? 1 : 0;
                        skip(tag);
                    }
                }
                if (labels.size() > MOST_LABELS || labelBytes > MOST_LABEL_BYTES) {
                    throw tooLarge("has a series with more than " + MOST_LABELS + " labels, or "
                            + (MOST_LABEL_BYTES >> 10) + " KiB of them");
                }
            }
            input.popLimit(outer);
            if (count > 0) {
                add(Labels.of(labels), labelBytes, count);
            }
        }

        private void add(Labels labels, long labelBytes, int count) {
            if (labels.equals(Labels.NONE)) {
                throw invalid("a series has no labels");
            }
            rowBytes += labelBytes * count;
            weight += labels.weight();
            if (rowBytes > MOST_ROW_BYTES || weight > MOST_BYTES / 8) {
                throw tooLarge("has too many labels for its samples");
            }
            series.add(new Samples(labels, false, Arrays.copyOf(times, count), Arrays.copyOf(values, count)));
        }

        private int label(Map<String, String> labels) throws IOException {
            int size = input.readRawVarint32();
            int outer = input.pushLimit(size);
            String name = "";
            String value = "";
            for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
                switch (tag) {
                    case FIRST_NESTED -> name = input.readStringRequireUtf8();
                    case SECOND_NESTED -> value = input.readStringRequireUtf8();
                    default -> skip(tag);
                }
            }
            input.popLimit(outer);
            if (name.isEmpty() || labels.put(name, value) != null) {
                throw invalid(
                        name.isEmpty()
                                ? "a label has no name"
                                : "a series has the label " + Refusals.shown(name) + " twice");
            }
            return size;
        }

        private void sample(int index) throws IOException {
            if (++samples > MOST_SAMPLES) {
                throw tooLarge("has more than " + MOST_SAMPLES + " samples");
            }
            int outer = input.pushLimit(input.readRawVarint32());
            long bits = 0;
            long time = 0;
            for (int tag = input.readTag(); tag != 0; tag = input.readTag()) {
                switch (tag) {
                    case VALUE -> bits = input.readFixed64();
                    case TIME -> time = input.readInt64();
                    default -> skip(tag);
                }
            }
            input.popLimit(outer);
            if (time < Samples.EARLIEST || time >= Samples.LATEST) {
                throw invalid("the time " + time + " is not in milliseconds, or not in the years 1 to 9999");
            }
            if (index == times.length) {
                times = Arrays.copyOf(times, 2 * index);
                values = Arrays.copyOf(values, 2 * index);
            }
            double value = Double.longBitsToDouble(bits);
            times[index] = time;
            values[index] = bits == STALE_BITS ? Series.ABSENT : Double.isNaN(value) ? Double.NaN : value;
        }

        /** The format has no groups, which are all that could nest without a bound. */
        private void skip(int tag) throws IOException {
            if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP || !input.skipField(tag)) {
                throw invalid("it has a field of an unknown kind");
            }
        }
    }
}
