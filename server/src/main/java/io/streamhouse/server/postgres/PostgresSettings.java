package io.streamhouse.server.postgres;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How the Postgres port is served.
 *
 * @param connections more than this are refused
 * @param certificate a chain in PEM, the server's own first; null for no TLS
 * @param privateKey in PEM, as unencrypted PKCS #8
 */
public record PostgresSettings(
        int connections,
        @Nullable Path certificate,
        @Nullable Path privateKey) {
    public static final PostgresSettings DEFAULT = new PostgresSettings(100, null, null);
    private static final Pattern KEY = Pattern.compile("BEGIN PRIVATE KEY-+([^-]+)-");

    public PostgresSettings {
        if ((certificate == null) != (privateKey == null)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "postgres.certificate and postgres.private_key go together",
                    "Set both, or neither.");
        }
    }

    @Nullable
    SSLContext tls() {
        if (certificate == null || privateKey == null) {
            return null;
        }
        try (InputStream file = Files.newInputStream(certificate)) {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(file)
                    .toArray(Certificate[]::new);
            Matcher pem = KEY.matcher(Files.readString(privateKey));
            if (chain.length == 0 || !pem.find()) {
                throw new GeneralSecurityException("no certificate, or no key in PKCS #8");
            }
            PrivateKey key = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
            char[] password = new char[0];
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, password);
            store.setKeyEntry("server", key, password, chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "postgres.certificate and postgres.private_key cannot be used: "
                            + e.getClass().getSimpleName() + " " + e.getMessage(),
                    "Give files in PEM. openssl pkcs8 -topk8 -nocrypt converts a key.",
                    e);
        }
    }
}
