package io.streamhouse.connectors.cdc.kafka.broker;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.Objects;

/**
 * Finds out whether a broker listens at all. The client tells no cause but a timeout, and it takes the first four bytes
 * from a TLS or HTTP port for a length and allocates that much (KAFKA-4090).
 */
public final class Greeting {
    private static final int PATIENCE_MILLIS = 5_000;
    private static final int MOST_REPLY_BYTES = 1 << 20;
    private static final int TLS_ALERT = 0x15;

    /** ApiVersions, version 0, which needs no login: the length, key 18, the version, a correlation id and no client id. */
    private static final byte[] REQUEST = HexFormat.of().parseHex("0000000a" + "0012" + "0000" + "00000001" + "ffff");

    private Greeting() {}

    /** Throws unless one of the URL's brokers can be reached, and none of those is something else. */
    public static void requireBroker(KafkaUrl url) {
        String fault = "";
        boolean reached = false;
        for (InetSocketAddress broker : url.brokers()) {
            try (Socket socket = url.socket()) {
                socket.connect(new InetSocketAddress(broker.getHostString(), broker.getPort()), PATIENCE_MILLIS);
                if (url.usesTls()) {
                    return;
                }
                socket.setSoTimeout(PATIENCE_MILLIS);
                socket.getOutputStream().write(REQUEST);
                requireReply(broker, new DataInputStream(socket.getInputStream()).readInt());
                reached = true;
            } catch (UnknownHostException e) {
                fault = "the host is not known";
            } catch (IOException e) {
                fault = Objects.requireNonNullElse(e.getMessage(), "it closed the connection");
            }
        }
        if (!reached) {
            throw new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    "Kafka at " + url.servers() + " cannot be reached: " + fault,
                    "Check the host and the port, that the broker runs, and that security.protocol is the listener's.");
        }
    }

    private static void requireReply(InetSocketAddress broker, int length) {
        if (length < 0 || length > MOST_REPLY_BYTES) {
            boolean tls = length >>> 24 == TLS_ALERT;
            throw new StreamhouseException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    broker.getHostString() + ":" + broker.getPort() + (tls ? " expects TLS" : " is not a Kafka broker"),
                    tls ? "Set security.protocol in the URL to SSL or SASL_SSL." : "Check the port.");
        }
    }
}
