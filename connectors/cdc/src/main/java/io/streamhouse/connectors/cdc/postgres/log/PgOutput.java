package io.streamhouse.connectors.cdc.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes the "Logical Replication Message Formats" of the Postgres manual. */
public final class PgOutput {
    /** Postgres counts time from the year 2000. */
    static final long EPOCH_MICROS = 946_684_800_000_000L;

    private PgOutput() {}

    public static Message decode(byte[] bytes) {
        try {
            return read(bytes);
        } catch (BufferUnderflowException e) {
            throw tooShort(e);
        }
    }

    public static Message.Images images(Message.Change change) {
        try {
            return readImages(change);
        } catch (BufferUnderflowException e) {
            throw tooShort(e);
        }
    }

    private static IllegalStateException tooShort(BufferUnderflowException cause) {
        return new IllegalStateException("pgoutput sent a message that is shorter than its contents", cause);
    }

    private static Message read(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        char kind = (char) in.get();
        return switch (kind) {
            case 'B' -> new Message.Begin(in.getLong(), in.getLong() + EPOCH_MICROS, in.getInt(), bytes);
            case 'C' -> new Message.Commit(skip(in, 1 + Long.BYTES).getLong());
            case 'I', 'U', 'D' -> new Message.Change(oid(in), bytes);
            case 'R' -> relation(in, bytes);
            case 'T' -> truncate(in, bytes);
            case 'M' ->
                new Message.Marker(
                        string(skip(in, 1 + Long.BYTES)),
                        Arrays.copyOfRange(bytes, skip(in, Integer.BYTES).position(), bytes.length));
            case 'O', 'Y' -> new Message.Other();
            default -> throw new IllegalStateException("pgoutput sent a message of the unknown kind " + (int) kind);
        };
    }

    private static Message.Images readImages(Message.Change change) {
        ByteBuffer in = ByteBuffer.wrap(change.bytes());
        char kind = (char) in.get();
        skip(in, Integer.BYTES);
        Message.Tuple before = null;
        Message.Tuple after = null;
        while (in.hasRemaining()) {
            if (in.get() == 'N') {
                after = tuple(in);
            } else {
                before = tuple(in);
            }
        }
        return new Message.Images(kind, before, after);
    }

    private static Message.Tuple tuple(ByteBuffer in) {
        @Nullable String[] texts = new String[fitting(in, in.getShort())];
        BitSet unchanged = new BitSet(0);
        for (int index = 0; index < texts.length; index++) {
            byte form = in.get();
            if (form == 't') {
                int length = fitting(in, in.getInt());
                texts[index] = new String(in.array(), in.arrayOffset() + in.position(), length, UTF_8);
                skip(in, length);
            } else if (form == 'u') {
                unchanged.set(index);
            } else if (form != 'n') {
                throw new IllegalStateException("pgoutput sent a value of the unknown form " + form);
            }
        }
        return new Message.Tuple(texts, unchanged);
    }

    private static Message.Relation relation(ByteBuffer in, byte[] bytes) {
        long oid = oid(in);
        string(in);
        string(in);
        boolean fullIdentity = in.get() == 'f';
        List<Message.Field> fields = new ArrayList<>();
        for (int left = in.getShort(); left > 0; left--) {
            boolean key = (in.get() & 1) != 0;
            fields.add(new Message.Field(string(in), oid(in), in.getInt(), key));
        }
        return new Message.Relation(oid, fullIdentity, fields, bytes);
    }

    private static Message.Truncate truncate(ByteBuffer in, byte[] bytes) {
        int count = fitting(in, in.getInt());
        skip(in, 1);
        return new Message.Truncate(Stream.generate(() -> oid(in)).limit(count).toList(), bytes);
    }

    private static long oid(ByteBuffer in) {
        return Integer.toUnsignedLong(in.getInt());
    }

    private static ByteBuffer skip(ByteBuffer in, int count) {
        return in.position(in.position() + fitting(in, count));
    }

    /** A count of things that each take a byte or more. */
    private static int fitting(ByteBuffer in, int count) {
        if (count < 0 || count > in.remaining()) {
            throw new BufferUnderflowException();
        }
        return count;
    }

    private static String string(ByteBuffer in) {
        int start = in.position();
        int end = start;
        while (in.get() != 0) {
            end++;
        }
        return new String(in.array(), in.arrayOffset() + start, end - start, UTF_8);
    }
}
