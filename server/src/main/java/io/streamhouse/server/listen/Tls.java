package io.streamhouse.server.listen;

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
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The server's certificate and key, in the two forms that the protocols' libraries take. */
public record Tls(KeyManagerFactory keys, SSLContext context) {
    private static final Pattern KEY = Pattern.compile("BEGIN PRIVATE KEY-+([^-]+)-");

    /** Both are in PEM: a chain with the server's own first, and an unencrypted key in PKCS #8. */
    static Tls read(Path certificate, Path privateKey) {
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
            requirePair(chain[0].getPublicKey(), key);
            char[] password = new char[0];
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, password);
            store.setKeyEntry("server", key, password, chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return new Tls(keys, context);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "tls.certificate and tls.private_key cannot be used: "
                            + e.getClass().getSimpleName() + " " + e.getMessage(),
                    "Give files in PEM. openssl pkcs8 -topk8 -nocrypt converts a key.",
                    e);
        }
    }

    /** Otherwise the server would start, and every handshake would fail. */
    private static void requirePair(PublicKey certified, PrivateKey key) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    case "EdDSA" -> "EdDSA";
                    default -> throw new GeneralSecurityException("the key is not RSA, EC or EdDSA");
                });
        signature.initSign(key);
        signature.update((byte) 1);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        signature.update((byte) 1);
        if (!signature.verify(signed)) {
            throw new GeneralSecurityException("the key is not that of the first certificate");
        }
    }
}
