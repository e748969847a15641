package io.streamhouse.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** The framing of messages on one socket. For one thread. */
final class Wire {
    static final int LONGEST_MESSAGE_BYTES = 4 << 20;
    private static final int BUFFER_BYTES = 32 << 10;

    private final DataInputStream in;
    private final DataOutputStream out;
    private ByteBuffer body = ByteBuffer.allocate(BUFFER_BYTES);

    Wire(Socket socket) throws IOException {
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES));
    }

    /** The letter of the next message, or -1 if the client has left. */
    int readType() throws IOException {
        return in.read();
    }

    ByteBuffer readBody(int mostBytes) throws IOException {
        return readBody(in, mostBytes);
    }

    /** Takes memory only as the bytes arrive. */
    static ByteBuffer readBody(DataInputStream from, int mostBytes) throws IOException {
        int length = from.readInt();
        if (length < Integer.BYTES || length > mostBytes) {
            throw Refusal.malformed(
                    "A message claims " + Integer.toUnsignedString(length) + " bytes, and may have 4 to " + mostBytes);
        }
        byte[] bytes = from.readNBytes(length - Integer.BYTES);
        if (bytes.length < length - Integer.BYTES) {
            throw new EOFException();
        }
        return ByteBuffer.wrap(bytes);
    }

    static String string(ByteBuffer message) {
        int end = message.position();
        while (end < message.limit() && message.get(end) != 0) {
            end++;
        }
        byte[] bytes = bytes(message, end - message.position());
        message.get();
        return text(bytes);
    }

    static byte[] bytes(ByteBuffer message, int length) {
        if (length < 0 || length > message.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        message.get(bytes);
        return bytes;
    }

    static int count(ByteBuffer message) {
        return Short.toUnsignedInt(message.getShort());
    }

    static void requireEnd(ByteBuffer message) {
        if (message.hasRemaining()) {
            throw Refusal.malformed("A message is longer than its contents");
        }
    }

    static String text(byte[] bytes) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            if (text.indexOf(0) >= 0) {
                throw new CharacterCodingException();
            }
            return text;
        } catch (CharacterCodingException e) {
            throw new Refusal(
                    "22021", "Some text is not UTF-8, or holds a zero byte", "Send text as UTF-8, and bytes as bytea.");
        }
    }

    /** Starts a message, in place of one that was not sent. */
    Wire begin() {
        body = body.capacity() > BUFFER_BYTES ? ByteBuffer.allocate(BUFFER_BYTES) : body.clear();
        return this;
    }

    Wire int8(int value) {
        room(1).put((byte) value);
        return this;
    }

    Wire int16(int value) {
        room(Short.BYTES).putShort((short) value);
        return this;
    }

    Wire int32(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    Wire cstring(String value) {
        byte[] bytes = value.replace('\0', ' ').getBytes(UTF_8);
        room(bytes.length).put(bytes);
        return int8(0);
    }

    Wire value(byte @Nullable [] value) {
        if (value == null) {
            return int32(-1);
        }
        room(Integer.BYTES + value.length).putInt(value.length).put(value);
        return this;
    }

    void send(char type) throws IOException {
        out.write(type);
        out.writeInt(Integer.BYTES + body.position());
        out.write(body.array(), 0, body.position());
    }

    /** Sends an error, or with any lesser severity, a notice. */
    void report(String severity, Refusal refusal) throws IOException {
        begin();
        refusal.fields(severity).forEach((letter, text) -> int8(letter).cstring(text));
        int8(0).send(severity.equals("ERROR") || severity.equals("FATAL") ? 'E' : 'N');
    }

    void flush() throws IOException {
        out.flush();
    }

    private ByteBuffer room(int bytes) {
        if (body.remaining() < bytes) {
            body = ByteBuffer.allocate(Math.max(body.capacity() * 2, body.position() + bytes))
                    .put(body.flip());
        }
        return body;
    }
}
