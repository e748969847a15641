package io.streamhouse.catalog.engine;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.Refusal;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.RowCodec;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows over HTTP. Each frame is a 32-bit length and a row as {@link RowCodec} writes it. In place of a length, -1 ends the rows
 * and -2 is followed by the length and JSON of an error. So rows that break off are never taken for all of them.
 */
public final class RowFrames {
    public static final String CONTENT_TYPE = "application/vnd.streamhouse.rows";
    private static final int END = -1;
    private static final int ERROR = -2;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int LONGEST_FRAME_BYTES = 64 << 20;

    private RowFrames() {}

    /** For one thread. */
    public static final class Writer {
        private final DataOutputStream out;
        private final RowCodec codec;

        public Writer(OutputStream out, List<DataType> types) {
            this.out = new DataOutputStream(new BufferedOutputStream(out, BUFFER_BYTES));
            this.codec = new RowCodec(types);
        }

        /** The flags mean what the route says. */
        public void write(byte flags, @Nullable Object[] row) throws IOException {
            frame(codec.encode(flags, row));
        }

        public void end() throws IOException {
            out.writeInt(END);
            out.flush();
        }

        public void fail(StreamhouseException failure) throws IOException {
            out.writeInt(ERROR);
            frame(Json.MAPPER.writeValueAsBytes(Refusal.of(failure)));
            out.flush();
        }

        private void frame(byte[] bytes) throws IOException {
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    /** For one thread. Closing it early cancels the rest. */
    public static final class Reader implements Closeable {
        private final DataInputStream in;
        private final RowCodec codec;
        private byte flags;
        private boolean ended;

        public Reader(InputStream in, List<DataType> types) {
            this.in = new DataInputStream(new BufferedInputStream(in, BUFFER_BYTES));
            this.codec = new RowCodec(types);
        }

        /** The next row, with values as {@link DataType} describes, or null after the last. */
        public @Nullable Object @Nullable [] next() {
            try {
                int length = ended ? END : in.readInt();
                if (length == END) {
                    ended = true;
                    return null;
                }
                if (length == ERROR) {
                    Refusal refusal = Json.MAPPER.readValue(frame(in.readInt()), Refusal.class);
                    if (refusal == null) {
                        throw new IOException("an error is empty");
                    }
                    throw refusal.exception();
                }
                byte[] encoded = frame(length);
                flags = RowCodec.flags(encoded);
                return codec.decode(encoded);
            } catch (IOException e) {
                throw new UncheckedIOException("the rows broke off before their end", e);
            } catch (BufferUnderflowException | IllegalArgumentException e) {
                throw new UncheckedIOException(new IOException("a frame is not a row of the stated types", e));
            }
        }

        /** Of the row that was last given. */
        public byte flags() {
            return flags;
        }

        private byte[] frame(int length) throws IOException {
            if (length > LONGEST_FRAME_BYTES) {
                throw new IOException("a frame is longer than any row may be");
            }
            // Not allocated at once, since the length may be wrong.
            byte[] bytes = in.readNBytes(Math.max(length, 0));
            if (length < 1 || bytes.length < length) {
                throw new IOException("a frame is not of its stated length");
            }
            return bytes;
        }

        @Override
        public void close() throws IOException {
            // Reading past the end lets the connection be used again.
            if (ended) {
                in.skipBytes(1);
            }
            in.close();
        }
    }
}
