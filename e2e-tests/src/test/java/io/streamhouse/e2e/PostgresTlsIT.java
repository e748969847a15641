package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The URL's TLS parameters hold for every connection, with files as psql would take them. */
class PostgresTlsIT {
    private static final String SECRET = "hunter2";

    @TempDir
    Path directory;

    /** Writes NAME.crt and NAME.key: a self-signed certificate for that name and for loopback, and its key. */
    private void certify(String name) throws IOException, GeneralSecurityException {
        Path file = directory.resolve(name + ".p12");
        Program.start(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "keytool")
                                        .toString(),
                                "-genkeypair",
                                "-keyalg",
                                "RSA",
                                "-alias",
                                name,
                                "-dname",
                                "CN=" + name,
                                "-ext",
                                "san=ip:127.0.0.1",
                                "-keystore",
                                file.toString(),
                                "-storepass",
                                SECRET),
                        Map.of(),
                        "KILL")
                .finish(Duration.ofMinutes(1));
        KeyStore store = KeyStore.getInstance(file.toFile(), SECRET.toCharArray());
        writePem(name + ".crt", "CERTIFICATE", store.getCertificate(name).getEncoded());
        writePem(
                name + ".key",
                "PRIVATE KEY",
                store.getKey(name, SECRET.toCharArray()).getEncoded());
    }

    private void writePem(String file, String label, byte[] bytes) throws IOException {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
        Path written = Files.writeString(
                directory.resolve(file), "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, body));
        Files.setPosixFilePermissions(written, PosixFilePermissions.fromString("rw-------"));
    }

    /** Postgres wants its key to be its own and private. */
    private String install(Postgres postgres, String file) throws IOException {
        String given = postgres.write(file, Files.readString(directory.resolve(file)));
        postgres.run("postgres", "install", "-m", "600", given, given + ".own");
        return given + ".own";
    }

    @Test
    void aServerThatDemandsCertificatesIsReplicatedAndAnImpostorIsNot() throws IOException, GeneralSecurityException {
        certify("server");
        certify("app");
        try (Postgres postgres = Postgres.start();
                Replica replica = new Replica(
                        Shared.streamhouse(),
                        postgres,
                        "CREATE ROLE app LOGIN SUPERUSER PASSWORD '" + SECRET
                                + "'; CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1)")) {
            String rules =
                    "hostssl all app all scram-sha-256 clientcert=verify-full\nhost all postgres all scram-sha-256\n";
            postgres.restart(
                    "ssl=on",
                    "ssl_cert_file=" + install(postgres, "server.crt"),
                    "ssl_key_file=" + install(postgres, "server.key"),
                    "ssl_ca_file=" + install(postgres, "app.crt"),
                    "hba_file=" + postgres.write("tls.conf", rules));
            String url = "postgresql://app:" + SECRET + "@127.0.0.1:" + postgres.port() + "/" + replica.name + "?";
            String trusting = "sslmode=verify-full&sslrootcert=" + directory.resolve("server.crt");
            String own = "&sslcert=" + directory.resolve("app.crt") + "&sslkey=" + directory.resolve("app.key");

            Map.of(
                            "sslmode=disable",
                            "no encryption",
                            trusting,
                            "client certificate",
                            "sslmode=verify-full&sslrootcert=" + directory.resolve("app.crt") + own,
                            "sslrootcert",
                            "sslmode=verify-full&sslrootcert=system" + own,
                            "sslrootcert",
                            "sslmode=verify-full&sslrootcert=" + directory.resolve("absent.crt") + own,
                            "absent.crt",
                            "sslmode=strict",
                            "sslmode")
                    .forEach((parameters, cause) -> {
                        Refusal refusal =
                                replica.refusal("CREATE SOURCE $source FROM POSTGRES '" + url + parameters + "'");
                        assertThat(refusal.getMessage() + refusal.hint())
                                .contains(cause)
                                .doesNotContain(SECRET, "cannot be reached");
                    });

            replica.house.replicate(replica.name, url + trusting + own + "&channel_binding=require");
            replica.write("INSERT INTO item VALUES (2)");
            replica.assertSame("SELECT * FROM item ORDER BY 1");
            assertThat(replica.sql("VERIFY $source").column("state")).containsExactly("equal");
        }
    }
}
