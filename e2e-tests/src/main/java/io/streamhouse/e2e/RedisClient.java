package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/**
 * A Redis connection that keeps every difference between replies, which client libraries do not. A reply is a number, a string
 * with a character for each byte, a list, or a {@link Line}. A map is a list that starts with {@link #MAP}.
 */
public final class RedisClient implements AutoCloseable {
    public static final Line MAP = new Line("%");

    private static final int PORT_OFFSET = 5;
    private static final int LIMIT_MILLIS = 120_000;

    /** A status, an error or a null, as it was sent. */
    public record Line(String text) {
        @Override
        public String toString() {
            return text;
        }
    }

    private final Socket socket;
    private final InputStream in;
    private final OutputStream out;

    public RedisClient(int port) {
        try {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(LIMIT_MILLIS);
            in = new BufferedInputStream(socket.getInputStream());
            out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static int port(Streamhouse house) {
        return house.url().getPort() + PORT_OFFSET;
    }

    public static RedisClient of(Streamhouse house) {
        return of(port(house), house.token());
    }

    public static RedisClient of(int port, String password) {
        RedisClient client = new RedisClient(port);
        Object reply = client.call("AUTH " + password);
        if (!reply.equals(new Line("+OK"))) {
            client.close();
            throw new AssertionError("AUTH gave " + reply);
        }
        return client;
    }

    /** Runs a command whose words have one space between them. */
    public Object call(String command) {
        return send(command).read();
    }

    public RedisClient send(String command) {
        return send(List.of(command.split(" ", -1)));
    }

    /** It leaves with the next flush or read. */
    public RedisClient send(List<String> words) {
        StringBuilder text = new StringBuilder("*").append(words.size()).append("\r\n");
        words.forEach(word -> text.append('$')
                .append(word.length())
                .append("\r\n")
                .append(word)
                .append("\r\n"));
        return sendRaw(text.toString());
    }

    public RedisClient sendRaw(String bytes) {
        try {
            out.write(bytes.getBytes(ISO_8859_1));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The next reply, after sending what has not left yet. */
    public Object read() {
        try {
            out.flush();
            return reply();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Object reply() throws IOException {
        String line = line();
        char type = line.charAt(0);
        if (type == ':') {
            return Long.valueOf(line.substring(1));
        }
        if ("$*%".indexOf(type) < 0 || line.endsWith("-1")) {
            return new Line(line);
        }
        int size = Integer.parseInt(line.substring(1));
        if (type == '$') {
            String text = new String(in.readNBytes(size), ISO_8859_1);
            line();
            return text;
        }
        List<Object> items = new ArrayList<>(type == '%' ? List.of(MAP) : List.of());
        for (int left = type == '%' ? 2 * size : size; left > 0; left--) {
            items.add(reply());
        }
        return items;
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The server closed the connection");
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }

    /** The part of a reply that these indexes lead to. */
    public static Object part(Object reply, int... path) {
        Object part = reply;
        for (int index : path) {
            if (!(part instanceof List<?> list)) {
                throw new AssertionError("The reply is " + reply);
            }
            part = list.get(index);
        }
        return part;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
