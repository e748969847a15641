package io.streamhouse.connectors.cdc.mysql.log;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.streamhouse.connectors.cdc.mysql.connection.ReplicaConnection;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Set;
import java.util.zip.CRC32;

/** Turns the events of a binary log into messages. It keeps the place, and finds where each transaction ends. */
final class EventDecoder {
    /** Takes a message, and about how many bytes it holds. */
    interface Receiver {
        void accept(LogMessage message, int bytes) throws InterruptedException;
    }

    private static final int HEADER = ReplicaConnection.HEADER_BYTES;
    private static final int CHECKSUM_BYTES = 4;
    private static final int ARTIFICIAL = 0x20;
    private static final int IGNORABLE = 0x80;

    private static final int QUERY = 2;
    private static final int ROTATE = 4;
    private static final int FORMAT = 15;
    private static final int COMMIT = 16;
    private static final int TABLE_MAP = 19;
    private static final int INCIDENT = 26;
    private static final int GTID = 33;
    private static final int ANONYMOUS_GTID = 34;
    private static final int XA_PREPARE = 38;
    private static final int COMPRESSED = 40;
    private static final int TAGGED_GTID = 42;
    private static final Set<Integer> HEARTBEATS = Set.of(27, 41);
    /** The server's stop, what a logged statement depends on, a row event's statement, and a file's or group's state. */
    private static final Set<Integer> IDLE = Set.of(3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37);

    private final Receiver receiver;
    private LogPlace place;
    private boolean described;
    private boolean checksums;
    /** From a transaction's id to its end. */
    private boolean open;
    /** Whether the open transaction ends with an event of its own, and not with its one statement. */
    private boolean explicit;

    EventDecoder(LogPlace start, Receiver receiver) {
        this.receiver = receiver;
        place = start;
    }

    void accept(byte[] event) throws IOException, InterruptedException {
        Bytes header = new Bytes(event);
        long seconds = header.little(4);
        int type = header.next();
        long next = header.skip(8).little(4);
        if (type == ROTATE) {
            // One that the server makes up may come before the event that says whether there are checksums.
            Bytes body = new Bytes(event, HEADER, event.length - (checksumHolds(event) ? CHECKSUM_BYTES : 0));
            long offset = body.little(8);
            place = new LogPlace(body.text(body.remaining()), offset, 0);
            described = false;
            return;
        }
        if (HEARTBEATS.contains(type)) {
            return;
        }
        if (type == FORMAT) {
            if (open) {
                receiver.accept(new LogMessage.Gap("a file of the binary log ends inside a transaction"), 0);
                open = false;
            }
            checksums = event[event.length - CHECKSUM_BYTES - 1] == 1;
            place = new LogPlace(place.file(), place.offset(), seconds);
            described = true;
        } else if (checksums && !checksumHolds(event)) {
            throw new IOException("an event in " + place.file() + " after offset " + place.offset() + " is damaged");
        } else {
            decode(event, event.length - (checksums ? CHECKSUM_BYTES : 0));
        }
        if (next != 0 && (header.little(2) & ARTIFICIAL) == 0) {
            // The header has only the low 32 bits, and a large transaction takes its file past those.
            place = place.at(place.offset() + ((next - place.offset()) & 0xffff_ffffL));
        }
        if (!open && described) {
            receiver.accept(new LogMessage.Reached(place), 0);
        }
    }

    private static boolean checksumHolds(byte[] event) {
        CRC32 sum = new CRC32();
        sum.update(event, 0, event.length - CHECKSUM_BYTES);
        return sum.getValue()
                == new Bytes(event).skip(event.length - CHECKSUM_BYTES).little(CHECKSUM_BYTES);
    }

    private void decode(byte[] event, int end) throws IOException, InterruptedException {
        int type = event[4] & 0xff;
        Bytes body = new Bytes(event, HEADER, end);
        switch (type) {
            case GTID, ANONYMOUS_GTID ->
                begin(new GtidEventDataDeserializer().deserialize(stream(body)).getImmediateCommitTimestamp());
            case TAGGED_GTID ->
                begin(new GtidTaggedEventDataDeserializer()
                        .deserialize(stream(body))
                        .getImmediateCommitTimestamp());
            case QUERY -> query(QueryEvent.decode(body));
            case TABLE_MAP -> receiver.accept(TableMap.decode(body.take(body.remaining())), end);
            case LogMessage.Rows.INSERTS,
                    LogMessage.Rows.UPDATES,
                    LogMessage.Rows.DELETES,
                    LogMessage.Rows.PARTIAL_UPDATES -> {
                byte[] bytes = Arrays.copyOfRange(event, HEADER - 1, end);
                bytes[0] = (byte) type;
                receiver.accept(new LogMessage.Rows(bytes), end);
            }
            case COMMIT -> open = false;
            case XA_PREPARE -> {
                receiver.accept(new LogMessage.Prepare(body.next() != 0), 0);
                open = false;
            }
            case COMPRESSED -> decompress(event, body, end);
            case INCIDENT -> {
                receiver.accept(new LogMessage.Gap("the server says that its binary log lacks some changes"), 0);
                open = false;
            }
            default -> {
                if (!IDLE.contains(type) && (event[HEADER - 2] & IGNORABLE) == 0) {
                    receiver.accept(
                            new LogMessage.Gap("the binary log has an event of type " + type + ", which gives no rows"),
                            0);
                }
            }
        }
    }

    private static ByteArrayInputStream stream(Bytes body) {
        return new ByteArrayInputStream(body.take(body.remaining()));
    }

    private void begin(long commitMicros) throws InterruptedException {
        if (open) {
            receiver.accept(new LogMessage.Gap("a transaction in the binary log has no end"), 0);
            receiver.accept(new LogMessage.Reached(place), 0);
        }
        open = true;
        explicit = false;
        receiver.accept(new LogMessage.Begin(place, commitMicros), 0);
    }

    private void query(LogMessage.Query query) throws InterruptedException {
        String sql = query.sql();
        if (!sql.equals("BEGIN") && !sql.equals("COMMIT")) {
            receiver.accept(query, sql.length());
        }
        // CREATE TABLE ... SELECT is logged as a definition that opens a transaction, and then its rows.
        explicit |= sql.equals("BEGIN")
                || sql.startsWith("XA START ")
                || (sql.startsWith("CREATE TABLE ") && sql.endsWith(" START TRANSACTION"));
        open &= explicit && !sql.equals("COMMIT") && !sql.equals("ROLLBACK");
    }

    /** One event at a time, since a transaction may be far larger than its compressed form. */
    private void decompress(byte[] event, Bytes body, int end) throws IOException, InterruptedException {
        boolean compressed = true;
        for (long field = body.packed(); field != 0; field = body.packed()) {
            Bytes value = new Bytes(body.take((int) body.packed()));
            // Field 2 names the method, and 0 is Zstandard.
            compressed &= field != 2 || value.packed() == 0;
        }
        InputStream payload = new java.io.ByteArrayInputStream(event, end - body.remaining(), body.remaining());
        try (InputStream in = compressed ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(payload)) : payload) {
            for (byte[] inner = ReplicaConnection.readEvent(in);
                    inner != null;
                    inner = ReplicaConnection.readEvent(in)) {
                decode(inner, inner.length);
            }
        }
    }
}
