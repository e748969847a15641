package io.streamhouse.connectors.cdc.mysql.connection;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.client.tls.MariaDbX509TrustingManager;

/** A URL's parameters for TLS, given alike to the connections for statements and to that for the log. */
final class Tls {
    private final SSLMode mode;
    private final @Nullable String authorities;
    private final @Nullable String keyStore;
    private final String keyStorePassword;

    Tls(Map<String, String> parameters) {
        authorities = parameters.get("ssl-ca");
        keyStore = parameters.get("ssl-keystore");
        keyStorePassword = parameters.getOrDefault("ssl-keystore-password", "");
        String asked = parameters.getOrDefault("ssl-mode", authorities == null ? "PREFERRED" : "VERIFY_CA");
        mode = Stream.of(SSLMode.values())
                .filter(each -> each.name().equalsIgnoreCase(asked))
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "The URL's ssl-mode is not known",
                        "Choose DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY."));
    }

    /** Whether a server that has no TLS will do. */
    boolean optional() {
        return mode == SSLMode.PREFERRED;
    }

    void configure(Properties driver) {
        // Read here first, since the driver would take a path that is no file for a certificate's text.
        context();
        driver.put(
                "sslMode",
                switch (mode) {
                    case DISABLED -> "disable";
                    case PREFERRED, REQUIRED -> "trust";
                    case VERIFY_CA -> "verify-ca";
                    case VERIFY_IDENTITY -> "verify-full";
                });
        if (authorities != null) {
            driver.put("serverSslCert", authorities);
        }
        if (keyStore != null) {
            driver.putAll(Map.of("keyStore", keyStore, "keyStorePassword", keyStorePassword, "keyStoreType", "PKCS12"));
        }
    }

    void configure(BinaryLogClient client, String host) {
        SSLContext context = context();
        // The client's own check is of the name that the address resolves back to, so the socket checks instead.
        client.setSSLMode(mode == SSLMode.VERIFY_IDENTITY ? SSLMode.VERIFY_CA : mode);
        client.setSslSocketFactory(socket -> secure(context, socket, host));
    }

    private SSLSocket secure(SSLContext context, Socket plain, String host) throws SocketException {
        try {
            SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
            if (mode == SSLMode.VERIFY_IDENTITY) {
                SSLParameters parameters = socket.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                socket.setSSLParameters(parameters);
            }
            return socket;
        } catch (IOException e) {
            throw (SocketException) new SocketException(e.getMessage()).initCause(e);
        }
    }

    private SSLContext context() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyStore == null ? null : keys(keyStore), trust(), null);
            return context;
        } catch (GeneralSecurityException | IOException | InvalidPathException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The URL's ssl-ca or ssl-keystore cannot be read: " + StreamhouseException.describe(e),
                    "Give paths on the server's machine: PEM certificates for ssl-ca, and a PKCS #12 file for ssl-keystore.",
                    e);
        }
    }

    private KeyManager[] keys(String path) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            store.load(in, keyStorePassword.toCharArray());
        }
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, keyStorePassword.toCharArray());
        return factory.getKeyManagers();
    }

    private TrustManager @Nullable [] trust() throws GeneralSecurityException, IOException {
        if (mode != SSLMode.VERIFY_CA && mode != SSLMode.VERIFY_IDENTITY) {
            return new TrustManager[] {new MariaDbX509TrustingManager()};
        }
        if (authorities == null) {
            return null;
        }
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        try (InputStream in = Files.newInputStream(Path.of(authorities))) {
            for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("authority " + store.size(), each);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return factory.getTrustManagers();
    }
}
