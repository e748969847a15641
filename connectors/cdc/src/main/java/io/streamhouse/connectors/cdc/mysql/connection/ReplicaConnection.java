package io.streamhouse.connectors.cdc.mysql.connection;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.ServerException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects as a replica does, and hands on each event of the binary log as bytes. The client's own decoding is not used:
 * it loses the sign of a TIME, shifts early dates, holds a compressed transaction whole, and skips what it cannot read.
 */
public final class ReplicaConnection implements AutoCloseable {
    /** Takes one event, with its header and any checksum. */
    public interface Receiver {
        void accept(byte[] event) throws IOException, InterruptedException;
    }

    public static final int HEADER_BYTES = 19;

    private static final Logger LOG = LoggerFactory.getLogger(ReplicaConnection.class);
    private static final int LENGTH_AT = 9;
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration SILENCE = Duration.ofSeconds(60);
    /** The server waits this long for us while the hot tier is slow. */
    private static final Duration SERVER_PATIENCE = Duration.ofHours(1);

    private final BinaryLogClient client;
    private final Socket socket;
    private @Nullable Throwable failure;

    /** The server ends an earlier connection that has the same replica id. */
    public ReplicaConnection(MySqlUrl url, long replicaId, String file, long offset) {
        socket = url.socket();
        client = new BinaryLogClient(url.host(), url.port(), url.user(), url.password());
        client.setServerId(replicaId);
        client.setBinlogFilename(file);
        client.setBinlogPosition(offset);
        client.setKeepAlive(false);
        client.setHeartbeatInterval(HEARTBEAT.toMillis());
        client.setConnectTimeout(SILENCE.toMillis() / 2);
        client.setNetWriteTimeout(SERVER_PATIENCE.toSeconds());
        client.setSocketFactory(() -> {
            socket.setSoTimeout((int) SILENCE.toMillis());
            return socket;
        });
        url.tls().configure(client, url.host());
    }

    /** The next event of a stream of them, or null at its end. */
    public static byte @Nullable [] readEvent(InputStream in) throws IOException {
        byte[] header = in.readNBytes(HEADER_BYTES);
        if (header.length == 0) {
            return null;
        }
        int length = header.length < HEADER_BYTES
                ? 0
                : ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(LENGTH_AT);
        byte[] event = Arrays.copyOf(header, Math.max(length, 0));
        if (length < HEADER_BYTES
                || in.readNBytes(event, HEADER_BYTES, length - HEADER_BYTES) != length - HEADER_BYTES) {
            throw new EOFException("an event of the binary log is cut short");
        }
        return event;
    }

    /** Reads until the connection or the receiver fails, and returns why. */
    public Throwable run(Receiver receiver) {
        EventHeaderV4 nothing = new EventHeaderV4();
        nothing.setEventType(EventType.UNKNOWN);
        client.setEventDeserializer(new EventDeserializer() {
            @Override
            public Event nextEvent(ByteArrayInputStream in) throws IOException {
                try {
                    receiver.accept(requireNonNull(readEvent(in)));
                    return new Event(nothing, null);
                } catch (IOException | InterruptedException | RuntimeException | OutOfMemoryError e) {
                    failure = e;
                    // After any other kind of exception the client would go on with the next event.
                    throw new SocketException();
                }
            }
        });
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient failed, Exception cause) {
                failure = failure == null ? cause : failure;
            }
        });
        try {
            client.connect();
        } catch (IOException | RuntimeException e) {
            failure = e;
        }
        if (failure instanceof ServerException refusal) {
            return new SQLException(refusal.getMessage(), refusal.getSqlState(), refusal.getErrorCode(), refusal);
        }
        return failure == null || failure instanceof IOException
                ? new SQLException("the server ended the binary log's stream", "08006", failure)
                : failure;
    }

    /** From any thread. */
    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.debug("The binary log's connection did not close cleanly", e);
        }
    }
}
