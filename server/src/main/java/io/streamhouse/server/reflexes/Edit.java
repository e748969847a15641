package io.streamhouse.server.reflexes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The ways in which a reflex's state changes. A journal stores their ordinals, so new ones go at the end. */
enum Edit {
    PROGRESS("REPLACE INTO progress VALUES (1, ?)"),
    PUT_KEY("REPLACE INTO keys VALUES (?, ?, ?, ?, ?)"),
    FORGET_KEY("DELETE FROM keys WHERE key = ?"),
    FIRE("INSERT INTO firings VALUES (?, ?, ?)"),
    SETTLE("DELETE FROM firings WHERE number <= ?"),
    POSTPONE("UPDATE keys SET wake = wake + ? WHERE row IS NOT NULL");

    private static final int NULL = 0;
    private static final int NUMBER = 1;
    private static final int BYTES = 2;
    private static final int TEXT = 3;
    private static final int END = 255;

    final String statement;

    Edit(String statement) {
        this.statement = statement;
    }

    @SuppressWarnings("EnumOrdinal") // The order is part of the format.
    void write(DataOutputStream out, @Nullable Object[] values) throws IOException {
        out.write(ordinal());
        out.write(values.length);
        for (Object value : values) {
            if (value == null) {
                out.write(NULL);
            } else if (value instanceof Number || value instanceof Boolean) {
                out.write(NUMBER);
                out.writeLong(value instanceof Number number ? number.longValue() : (Boolean) value ? 1 : 0);
            } else {
                byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
                out.write(value instanceof String ? TEXT : BYTES);
                out.writeInt(bytes.length);
                out.write(bytes);
            }
        }
    }

    static void writeEnd(DataOutputStream out) throws IOException {
        out.write(END);
    }

    /** Fails unless it comes to the end's mark. */
    static void readAll(DataInputStream in, BiConsumer<Edit, @Nullable Object[]> receiver) throws IOException {
        for (int kind = in.readUnsignedByte(); kind != END; kind = in.readUnsignedByte()) {
            @Nullable Object[] values = new Object[in.readUnsignedByte()];
            for (int index = 0; index < values.length; index++) {
                int type = in.readUnsignedByte();
                if (type == NUMBER) {
                    values[index] = in.readLong();
                } else if (type != NULL) {
                    byte[] bytes = in.readNBytes(in.readInt());
                    values[index] = type == TEXT ? new String(bytes, UTF_8) : bytes;
                }
            }
            receiver.accept(values()[kind], values);
        }
    }
}
