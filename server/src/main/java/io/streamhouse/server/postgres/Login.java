package io.streamhouse.server.postgres;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.access.Guard;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** The start of a connection: TLS, and then either who the client is or which statement it wants cancelled. */
final class Login {
    private static final int LONGEST_BYTES = 10_000;
    private static final int CANCEL_REQUEST = 80_877_102;
    private static final int TLS_REQUEST = 80_877_103;
    private static final int GSS_REQUEST = 80_877_104;
    private static final int CLEARTEXT_PASSWORD = 3;

    private final @Nullable SSLContext tls;
    private Socket socket;
    private Wire wire;

    Login(Socket socket, @Nullable SSLContext tls) throws IOException {
        this.socket = socket;
        this.tls = tls;
        wire = new Wire(socket);
    }

    Wire wire() {
        return wire;
    }

    /** The session that the client starts with, or null if it only came to give {@code cancel} a key. */
    @Nullable
    Variables run(Function<String, Optional<Principal>> tokens, Guard guard, LongConsumer cancel) throws IOException {
        Set<Integer> asked = new HashSet<>();
        while (true) {
            // Unbuffered, so that nothing sent in the clear is taken for part of the encrypted stream.
            ByteBuffer message = Wire.readBody(new DataInputStream(socket.getInputStream()), LONGEST_BYTES);
            int code = message.getInt();
            if (code == CANCEL_REQUEST) {
                cancel.accept(message.getLong());
                return null;
            }
            if ((code != TLS_REQUEST && code != GSS_REQUEST) || !asked.add(code)) {
                return authenticate(parameters(code, message), tokens, guard);
            }
            socket.getOutputStream().write(code == TLS_REQUEST && tls != null ? 'S' : 'N');
            if (code == TLS_REQUEST && tls != null) {
                socket = tls.getSocketFactory().createSocket(socket, null, true);
                wire = new Wire(socket);
            }
        }
    }

    private Map<String, String> parameters(int version, ByteBuffer message) throws IOException {
        if (version >>> 16 != 3) {
            throw Refusal.malformed("The client asks for another protocol");
        }
        if (tls != null && !(socket instanceof SSLSocket)) {
            throw new Refusal(
                    "28000",
                    "This server takes only encrypted connections",
                    "Connect with sslmode=require or stricter.");
        }
        Map<String, String> parameters = new LinkedHashMap<>();
        List<String> extensions = new ArrayList<>();
        for (String name = Wire.string(message); !name.isEmpty(); name = Wire.string(message)) {
            String value = Wire.string(message);
            if (name.startsWith("_pq_.")) {
                extensions.add(name);
            } else {
                parameters.put(name.toLowerCase(Locale.ROOT), value);
            }
        }
        if (version != 3 << 16 || !extensions.isEmpty()) {
            wire.begin().int32(3 << 16).int32(extensions.size());
            extensions.forEach(wire::cstring);
            wire.send('v');
        }
        return parameters;
    }

    private Variables authenticate(
            Map<String, String> parameters, Function<String, Optional<Principal>> tokens, Guard guard)
            throws IOException {
        wire.begin().int32(CLEARTEXT_PASSWORD).send('R');
        wire.flush();
        int type = wire.readType();
        if (type < 0) {
            throw new EOFException();
        }
        if (type != 'p') {
            throw Refusal.malformed("The client sent no password");
        }
        String user = parameters.remove("user");
        Principal principal = tokens.apply(Wire.string(wire.readBody(LONGEST_BYTES)))
                .filter(found -> found.name().equals(user) && !found.workspace().isEmpty())
                .orElseThrow(() -> new Refusal(
                        "28P01",
                        "The password is not that user's token",
                        "The first user is admin, whose token is in admin.token in the data directory."));
        String database = parameters.remove("database");
        Principal there = database == null || database.isEmpty() ? principal : principal.in(database);
        try {
            guard.rights(there);
        } catch (StreamhouseException e) {
            throw new Refusal(
                    "3D000",
                    "The user has no workspace of that name",
                    "Connect to the database " + principal.workspace() + ".");
        }
        return settings(new Variables(Session.of(there), Map.of()), parameters);
    }

    private static Variables settings(Variables initial, Map<String, String> parameters) {
        // Drivers send their machine's zone unasked, and go by the one that the server then reports.
        parameters.remove("timezone");
        Variables variables = initial;
        for (String option :
                Objects.requireNonNullElse(parameters.remove("options"), "").split("(?<!\\\\)\\s+", -1)) {
            String[] pair = option.replaceFirst("^(-c|--)", "")
                    .replaceAll("\\\\(.)", "$1")
                    .split("=", 2);
            if (!pair[0].isEmpty()) {
                variables = variables.with(pair[0], pair.length == 2 ? pair[1] : "");
            }
        }
        for (Map.Entry<String, String> parameter : parameters.entrySet()) {
            variables = variables.with(parameter.getKey(), parameter.getValue());
        }
        return variables;
    }
}
