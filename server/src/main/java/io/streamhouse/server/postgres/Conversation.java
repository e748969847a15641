package io.streamhouse.server.postgres;

import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Script;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The messages of a client that has logged in: the simple protocol and the extended one. */
final class Conversation implements AutoCloseable {
    private static final int MOST_NAMES = 2_000;
    private static final int LONGEST_NAME = 256;
    private static final long MOST_KEPT_CHARACTERS = 8 << 20;

    private final Wire wire;
    private final SessionState state;
    private final Activity activity;
    private final Statements statements;
    private final Map<String, Prepared> prepared = new HashMap<>();
    private final Map<String, Portal> portals = new HashMap<>();
    private final Map<String, String> reported = new HashMap<>();
    /** After an error in the extended protocol, until the next Sync. */
    private boolean skipping;

    Conversation(Wire wire, SqlService sql, SessionState state, Activity activity, int processId) {
        this.wire = wire;
        this.state = state;
        this.activity = activity;
        statements = new Statements(sql, state, processId, prepared);
    }

    /** Returns when the client leaves. A {@link Refusal} that it throws ends the connection. */
    void run() throws IOException {
        ready();
        for (int type = wire.readType(); type >= 0 && type != 'X'; type = wire.readType()) {
            if ("QPBDECHSF".indexOf(type) < 0) {
                throw Refusal.malformed("There is no message of type " + type);
            }
            ByteBuffer message = wire.readBody(Wire.LONGEST_MESSAGE_BYTES);
            skipping &= type != 'S';
            if (!skipping) {
                answer(type, message);
            }
        }
    }

    private void answer(int type, ByteBuffer message) throws IOException {
        boolean last = type == 'Q' || type == 'S' || type == 'F';
        try {
            activity.limit(state.variables().statementTimeout());
            switch (type) {
                case 'Q' -> query(message);
                case 'P' -> parse(message);
                case 'B' -> bind(message);
                case 'D' -> describe(message);
                case 'E' -> execute(portal(Wire.string(message)), message.getInt());
                case 'C' -> forget(message);
                case 'H' -> wire.flush();
                case 'F' -> throw Refusal.unsupported("A call of a function by its number", "Call it in a query.");
                default -> {}
            }
            Wire.requireEnd(message);
        } catch (RuntimeException e) {
            Refusal refusal = Refusal.of(e);
            if (refusal.endsConnection()) {
                throw refusal;
            }
            close();
            state.fail();
            skipping = !last;
            wire.report("ERROR", refusal);
            wire.flush();
        } finally {
            activity.rests();
        }
        if (last) {
            ready();
        }
    }

    private void query(ByteBuffer message) throws IOException {
        List<String> script = Script.split(Wire.string(message));
        Wire.requireEnd(message);
        drop("");
        for (String text : script.isEmpty() ? List.of("") : script) {
            activity.limit(state.variables().statementTimeout());
            try (Portal portal = new Portal(text, null, List.of(), statements, activity)) {
                execute(portal, 0);
            }
        }
    }

    private void execute(Portal portal, int limit) throws IOException {
        boolean inBlock = state.inBlock();
        portal.execute(wire, limit);
        if (inBlock && !state.inBlock()) {
            close();
        }
    }

    private void parse(ByteBuffer message) throws IOException {
        String name = Wire.string(message);
        String text = Wire.string(message);
        List<Integer> oids = new ArrayList<>();
        for (int left = Wire.count(message); left > 0; left--) {
            oids.add(message.getInt());
        }
        prepared.remove("");
        if (prepared.containsKey(name)) {
            throw new Refusal("42P05", "A prepared statement has that name already", "Close it first.");
        }
        requireRoom(name, text);
        prepared.put(name, new Prepared(text, oids));
        wire.begin().send('1');
    }

    private void bind(ByteBuffer message) throws IOException {
        String name = Wire.string(message);
        Prepared statement = statement(Wire.string(message));
        List<Boolean> formats = formats(message);
        List<byte @Nullable []> values = new ArrayList<>();
        for (int left = Wire.count(message); left > 0; left--) {
            int length = message.getInt();
            values.add(length == -1 ? null : Wire.bytes(message, length));
        }
        if (formats.size() > 1 && formats.size() != values.size()) {
            throw Refusal.malformed("A Bind has " + formats.size() + " formats for " + values.size() + " values");
        }
        if (name.isEmpty()) {
            drop(name);
        } else if (portals.containsKey(name)) {
            throw new Refusal("42P03", "A portal has that name already", "Close it first.");
        }
        String text = statement.bind(values, index -> Portal.isBinary(formats, index));
        requireRoom(name, text);
        portals.put(name, new Portal(text, statement, formats(message), statements, activity));
        wire.begin().send('2');
    }

    private void describe(ByteBuffer message) throws IOException {
        if (namesPortal(message)) {
            portal(Wire.string(message)).describe(wire);
            return;
        }
        Prepared statement = statement(Wire.string(message));
        Cancellation cancellation = new Cancellation();
        activity.works(cancellation);
        List<Result.Field> columns = statements.columns(statement.withoutValues(), cancellation);
        List<Integer> oids = statement.parameterOids();
        wire.begin().int16(oids.size());
        oids.forEach(wire::int32);
        wire.send('t');
        statement.tell(Portal.describe(wire, columns, List.of()));
    }

    private void forget(ByteBuffer message) throws IOException {
        if (namesPortal(message)) {
            drop(Wire.string(message));
        } else {
            prepared.remove(Wire.string(message));
        }
        wire.begin().send('3');
    }

    private void ready() throws IOException {
        if (!state.inBlock()) {
            close();
        }
        for (Variables.Variable variable : Variables.KNOWN) {
            if (variable.reported()) {
                String value = state.variables().get(variable.name());
                if (!value.equals(reported.put(variable.name(), value))) {
                    wire.begin().cstring(variable.name()).cstring(value).send('S');
                }
            }
        }
        wire.begin().int8(state.status()).send('Z');
        wire.flush();
    }

    private void requireRoom(String name, String text) {
        if (name.isEmpty()) {
            return;
        }
        long kept = prepared.values().stream().mapToLong(Prepared::characters).sum()
                + portals.values().stream().mapToLong(Portal::characters).sum();
        if (name.length() > LONGEST_NAME
                || prepared.size() + portals.size() >= MOST_NAMES
                || kept + text.length() > MOST_KEPT_CHARACTERS) {
            throw new Refusal(
                    "54000",
                    "The connection has too many prepared statements and portals, or too long a name for one",
                    "Close some, or run DEALLOCATE ALL.");
        }
    }

    private Prepared statement(String name) {
        Prepared statement = prepared.get(name);
        if (statement == null) {
            throw Statements.noStatement();
        }
        return statement;
    }

    private Portal portal(String name) {
        Portal portal = portals.get(name);
        if (portal == null) {
            throw new Refusal(
                    "34000", "There is no portal of that name", "A portal lasts until its transaction ends or fails.");
        }
        return portal;
    }

    private void drop(String name) {
        Portal portal = portals.remove(name);
        if (portal != null) {
            portal.close();
        }
    }

    private static boolean namesPortal(ByteBuffer message) {
        byte kind = message.get();
        if (kind != 'P' && kind != 'S') {
            throw Refusal.malformed("A message names neither a statement nor a portal");
        }
        return kind == 'P';
    }

    private static List<Boolean> formats(ByteBuffer message) {
        List<Boolean> formats = new ArrayList<>();
        for (int left = Wire.count(message); left > 0; left--) {
            int format = Wire.count(message);
            if (format > 1) {
                throw Refusal.malformed("There is no format " + format);
            }
            formats.add(format == 1);
        }
        return formats;
    }

    /** Closes every portal. */
    @Override
    public void close() {
        portals.values().forEach(Portal::close);
        portals.clear();
    }
}
