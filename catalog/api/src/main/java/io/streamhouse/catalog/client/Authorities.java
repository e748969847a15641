package io.streamhouse.catalog.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The certificates that a client trusts in place of Java's own. They are held as text, so that they travel with a job. */
public record Authorities(String pem) implements Serializable {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]++-----END CERTIFICATE-----");

    /** Takes only the file's certificates, since it may also hold a key. */
    public static Authorities read(Path file) {
        try {
            Authorities authorities = new Authorities(CERTIFICATE
                    .matcher(Files.readString(file, ISO_8859_1))
                    .results()
                    .map(MatchResult::group)
                    .collect(Collectors.joining("\n")));
            if (authorities.store().size() == 0) {
                throw new GeneralSecurityException("no certificate");
            }
            return authorities;
        } catch (IOException | GeneralSecurityException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "No certificate can be read from " + file,
                    "Name a file in PEM with the authority that signed the server's certificate.",
                    e);
        }
    }

    public SSLContext context() {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("the certificates were readable before", e);
        }
    }

    private KeyStore store() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (Certificate certificate : CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(pem.getBytes(ISO_8859_1)))) {
            store.setCertificateEntry(Integer.toString(store.size()), certificate);
        }
        return store;
    }
}
