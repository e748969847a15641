package io.streamhouse.server.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.server.fuzz.Target;
import io.streamhouse.server.tables.Workbench;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;

/** What a Postgres client sends: a login if the first byte is zero, else the messages after one. No query is run. */
public final class WireTarget implements Target {
    private static final String LOGIN = framed("\0\3\0\0user\0admin\0\0") + "p" + framed("token\0");

    private Workbench bench;

    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                framed("\4\322\26\57") + framed("\0\3\0\1user\0admin\0options\0-c statement_timeout=5s\0_pq_.a\0b\0\0")
                        + "p" + framed("t\0"),
                "Q"
                        + framed(
                                "BEGIN; SAVEPOINT a; SET search_path TO a, b; SHOW DateStyle; ROLLBACK TO a; DEALLOCATE ALL; COMMIT\0"),
                "Q"
                        + framed(
                                "SELECT a::regclass, b OPERATOR(pg_catalog.~) 'c' FROM pg_catalog.pg_class WHERE d = ANY('{1}')\0"),
                bound("\0\0\0\27", 1, "\0\0\0\7"),
                bound("\0\0\6\244", 1, "\0\1\0\0\0\0\0\2\0\7"),
                bound("\0\0\4\240", 1, "\0\0\0\0\0\0\0\1"),
                bound("\0\0\4\242", 1, "\0".repeat(15) + "\1"),
                bound("\0\0\3\357", 1, "\0\0\0\1\0\0\0\0\0\0\0\27\0\0\0\1\0\0\0\1\0\0\0\4\0\0\0\7"),
                bound("\0\0\3\361", 0, "{a,\"b\\\"\",NULL}"),
                bound("\0\0\0\21", 0, "\\x00ff"),
                bound("\0\0\6\244", 0, "-1.5e3"));
    }

    @Override
    public void run(byte[] input) throws IOException {
        if (bench == null) {
            bench = new Workbench(Files.createTempDirectory("wire"));
            // A closed service still parses, and then refuses. A query could take any time.
            bench.sql.close();
        }
        String text = new String(input, ISO_8859_1);
        Client client = new Client((text.startsWith("\0") ? text : LOGIN + text).getBytes(ISO_8859_1));
        try {
            Login login = new Login(client, null);
            Variables variables = login.run(
                    token -> Optional.of(new Principal("admin", "default")), bench.catalog.guard(), key -> {});
            if (variables != null) {
                try (SessionState state = new SessionState(bench.catalog, variables);
                        Conversation conversation =
                                new Conversation(login.wire(), bench.sql, state, new Activity(client), 1)) {
                    conversation.run();
                }
            }
        } catch (EOFException left) {
            // The client stopped within a message.
        } catch (RuntimeException e) {
            if (Refusal.of(e).fields("FATAL").containsValue("XX000")) {
                throw e;
            }
        }
        if (client.received.toString(ISO_8859_1).contains("\0CXX000\0")) {
            throw new AssertionError("the server failed; its log has the cause");
        }
    }

    private static String bound(String type, int format, String value) {
        return "P" + framed("\0SELECT $1\0\0\1" + type)
                + "B" + framed("\0\0\0\1\0" + (char) format + "\0\1" + number(value.length()) + value + "\0\0")
                + "D" + framed("S\0") + "E" + framed("\0\0\0\0\0") + "S" + framed("");
    }

    private static String framed(String body) {
        return number(Integer.BYTES + body.length()) + body;
    }

    private static String number(int value) {
        return new String(ByteBuffer.allocate(Integer.BYTES).putInt(value).array(), ISO_8859_1);
    }

    /** Never connected. */
    private static final class Client extends Socket {
        private final InputStream sent;
        private final ByteArrayOutputStream received = new ByteArrayOutputStream();

        Client(byte[] bytes) {
            sent = new ByteArrayInputStream(bytes);
        }

        @Override
        public InputStream getInputStream() {
            return sent;
        }

        @Override
        public OutputStream getOutputStream() {
            return received;
        }
    }
}
