package io.streamhouse.server.listen;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How the HTTP, Postgres, Flight and Redis ports listen.
 *
 * @param tls null for none
 */
public record Listening(InetAddress address, @Nullable Tls tls) {
    private static final String KEY = "listen.address";
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

    public static final Listening LOOPBACK = new Listening(parse(KEY, "127.0.0.1"), null);

    /** From the settings. It opens no socket and looks up no name. */
    public static Listening of(
            @Nullable String address, @Nullable Path certificate, @Nullable Path privateKey, boolean allowPlaintext) {
        if ((certificate == null) != (privateKey == null)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "tls.certificate and tls.private_key go together",
                    "Set both, or neither.");
        }
        InetAddress parsed = address == null ? LOOPBACK.address() : parse(KEY, address);
        if (certificate != null && privateKey != null) {
            return new Listening(parsed, Tls.read(certificate, privateKey));
        }
        if (!parsed.isLoopbackAddress() && !allowPlaintext) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "listen.address = " + address
                            + " is beyond loopback, where tokens and rows would travel in the clear",
                    "Set tls.certificate and tls.private_key, or on a network that you trust, listen.allow_plaintext = true.");
        }
        return new Listening(parsed, null);
    }

    public InetSocketAddress at(int port) {
        return new InetSocketAddress(address, port);
    }

    /** Of the HTTP port. */
    public URI url(int port) {
        String host = address.getHostAddress();
        return URI.create(
                (tls == null ? "http://" : "https://") + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    }

    /** {@code what} is the protocol. */
    public StreamhouseException cannotListen(int port, String what, @Nullable Throwable cause) {
        boolean usual = address.equals(LOOPBACK.address());
        StreamhouseException failure = new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                "Port " + port + ", for " + what + ", is in use"
                        + (usual ? "" : ", or " + address.getHostAddress() + " is not this machine's"),
                "Stop what uses it, or choose other ports with --port." + (usual ? "" : " Check listen.address."));
        if (cause != null) {
            failure.addSuppressed(cause);
        }
        return failure;
    }

    /** The IP address that the named setting gives. */
    public static InetAddress parse(String key, String text) {
        try {
            if (text.matches(OCTET + "(\\." + OCTET + "){3}")) {
                return InetAddress.getByName(text);
            }
            if (text.matches("[\\p{XDigit}.]*+:[\\p{XDigit}:.]++")) {
                // In brackets, it is never taken for a name.
                return InetAddress.getByName("[" + text + "]");
            }
            throw new UnknownHostException(text);
        } catch (UnknownHostException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    key + " = '" + text + "' is not an IP address",
                    "Give one of this machine's, or 0.0.0.0 for all of them.",
                    e);
        }
    }
}
