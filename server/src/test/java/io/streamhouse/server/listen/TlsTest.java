package io.streamhouse.server.listen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.client.Authorities;
import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Program;
import io.streamhouse.server.cli.Outcome;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.flight.FlightSqlServer;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.postgres.PostgresServer;
import io.streamhouse.server.redis.RedisServer;
import io.streamhouse.server.tables.Workbench;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Each port with a certificate of a private authority, on loopback. */
@Timeout(120)
class TlsTest {
    private static final String TOKEN = "the-token";

    @TempDir
    static Path directory;

    private static Path authority;
    private static Path certificate;
    private static Path key;
    private static Listening listening;
    private static Workbench bench;

    @BeforeAll
    static void start() throws Exception {
        Path file = directory.resolve("keys.p12");
        generate(file, "-alias authority -dname CN=authority -ext bc:c");
        generate(file, "-alias own -dname CN=own -ext san=ip:127.0.0.1 -signer authority");
        KeyStore store = KeyStore.getInstance(file.toFile(), TOKEN.toCharArray());
        authority =
                pem("ca.crt", "CERTIFICATE", store.getCertificate("authority").getEncoded());
        certificate = pem("own.crt", "CERTIFICATE", store.getCertificate("own").getEncoded());
        key = pem(
                "own.key",
                "PRIVATE KEY",
                store.getKey("own", TOKEN.toCharArray()).getEncoded());
        listening = configured("TLS_CERTIFICATE", certificate.toString(), "TLS_PRIVATE_KEY", key.toString());
        bench = new Workbench(Files.createDirectory(directory.resolve("bench")));
    }

    @AfterAll
    static void stop() throws SQLException {
        bench.close();
    }

    @Test
    void beyondLoopbackTakesTlsOrAnExplicitSetting() {
        assertThat(configured()).isEqualTo(Listening.LOOPBACK);
        assertThat(configured("LISTEN_ADDRESS", "::1").url(7)).hasToString("http://[0:0:0:0:0:0:0:1]:7");
        for (String address : List.of("0.0.0.0", "::", "192.0.2.1")) {
            assertThatThrownBy(() -> configured("LISTEN_ADDRESS", address)).hasMessageContaining("beyond loopback");
            assertThat(configured("LISTEN_ADDRESS", address, "LISTEN_ALLOW_PLAINTEXT", "true")
                            .tls())
                    .isNull();
            assertThat(Listening.of(address, certificate, key, false).tls()).isNotNull();
        }
        for (String address : List.of("localhost", "256.0.0.1", "1.2.3", "1:2")) {
            assertThatThrownBy(() -> configured("LISTEN_ADDRESS", address)).hasMessageContaining("not an IP address");
        }
    }

    @Test
    void filesThatCannotServeAreRefused() throws Exception {
        Path other = pem(
                "other.key",
                "PRIVATE KEY",
                KeyPairGenerator.getInstance("EC")
                        .generateKeyPair()
                        .getPrivate()
                        .getEncoded());
        assertThatThrownBy(() -> Listening.of(null, certificate, null, false)).hasMessageContaining("go together");
        assertThatThrownBy(() -> Listening.of(null, certificate, certificate, false))
                .hasMessageContaining("PKCS #8");
        assertThatThrownBy(() -> Listening.of(null, certificate, other, false)).hasMessageContaining("not that of");
        assertThatThrownBy(() -> Authorities.read(key)).hasMessageContaining("No certificate");
    }

    @Test
    void httpServesOurClientsAndKeepsAPlainPortForJobs() throws Exception {
        int local = Ports.freeRange(1);
        try (HttpServer http = new HttpServer(listening, 0, () -> true, TlsTest::principal)) {
            http.alsoOn(Listening.LOOPBACK, local);
            http.serve(bench.sql);
            http.start();
            URI url = listening.url(http.port());
            assertThat(post(new CatalogEndpoint(url, TOKEN, Authorities.read(authority))))
                    .contains("[[42]]");
            assertThat(post(new CatalogEndpoint(Listening.LOOPBACK.url(local), TOKEN)))
                    .contains("[[42]]");
            assertThatThrownBy(() -> post(new CatalogEndpoint(url, TOKEN))).hasMessageContaining("TLS handshake");
            assertThatThrownBy(() -> post(new CatalogEndpoint(Listening.LOOPBACK.url(http.port()), TOKEN)))
                    .isInstanceOf(UncheckedIOException.class);

            Map<String, String> environment =
                    Map.of("HOME", directory.toString(), "STREAMHOUSE_URL", url.toString(), "STREAMHOUSE_TOKEN", TOKEN);
            assertThat(Outcome.of(environment, new byte[0], "sql", "-e", "SELECT 42", "--ca-file", authority.toString())
                            .out())
                    .contains("42");
            assertThat(Outcome.of(environment, new byte[0], "sql", "-e", "SELECT 42")
                            .err())
                    .contains("--ca-file");
        }
    }

    @Test
    void aClientThatLeavesIsNoticedThroughTls() throws Exception {
        CountDownLatch began = new CountDownLatch(1);
        CountDownLatch ended = new CountDownLatch(1);
        try (HttpServer http = new HttpServer(listening, 0, () -> true, TlsTest::principal)) {
            http.route("GET", "/wait", exchange -> {
                var cancellation = exchange.whenClientLeaves();
                began.countDown();
                try {
                    cancellation.sleep(Duration.ofHours(1));
                } finally {
                    ended.countDown();
                }
            });
            http.start();
            try (Socket socket = secure(http.port())) {
                socket.getOutputStream()
                        .write(("GET /wait HTTP/1.1\r\nHost: any\r\nAuthorization: Bearer " + TOKEN + "\r\n\r\n")
                                .getBytes(UTF_8));
                began.await();
            }
            assertThat(ended.await(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    @Test
    void postgresTakesOnlyEncryptedConnections() throws Exception {
        try (PostgresServer server =
                PostgresServer.start(listening, 0, 5, bench.catalog, bench.sql, TlsTest::principal)) {
            String url = "jdbc:postgresql://127.0.0.1:" + server.port() + "/default?sslmode=";
            assertThat(select(url + "verify-full&sslrootcert=" + authority)).isEqualTo(42);
            assertThatThrownBy(() -> select(url + "disable")).hasMessageContaining("only encrypted");
        }
    }

    @Test
    void flightTakesOnlyEncryptedConnections() throws Exception {
        try (FlightSqlServer server = FlightSqlServer.start(listening, 0, bench.sql, TlsTest::principal)) {
            String url = "jdbc:arrow-flight-sql://127.0.0.1:" + server.port() + "?useEncryption=";
            assertThat(select(url + "true&useSystemTrustStore=false&tlsRootCerts=" + authority))
                    .isEqualTo(42);
            assertThatThrownBy(() -> select(url + "false")).isInstanceOf(SQLException.class);
        }
    }

    @Test
    void redisTakesOnlyEncryptedConnections() throws Exception {
        byte[] commands = ("AUTH " + TOKEN + "\r\nPING\r\nQUIT\r\n").getBytes(UTF_8);
        try (RedisServer server = RedisServer.start(listening, 0, bench.streams(), TlsTest::principal);
                Socket secure = secure(server.port());
                Socket plain = new Socket(listening.address(), server.port())) {
            secure.getOutputStream().write(commands);
            assertThat(secure.getInputStream()).hasContent("+OK\r\n+PONG\r\n+OK\r\n");
            plain.getOutputStream().write(commands);
            assertThat(new String(plain.getInputStream().readAllBytes(), UTF_8)).doesNotContain("OK");
        }
    }

    private static Optional<Principal> principal(String token) {
        return Optional.of(new Principal("admin", "default")).filter(admin -> token.equals(TOKEN));
    }

    private static Listening configured(String... pairs) {
        Map<String, String> environment = new HashMap<>();
        for (int at = 0; at < pairs.length; at += 2) {
            environment.put("STREAMHOUSE_" + pairs[at], pairs[at + 1]);
        }
        return Config.load(null, environment).listening();
    }

    private static Socket secure(int port) throws IOException {
        return Authorities.read(authority).context().getSocketFactory().createSocket(listening.address(), port);
    }

    private static String post(CatalogEndpoint endpoint) throws IOException {
        try (InputStream answer = CatalogClient.post(endpoint, "/v1/sql", Map.of("query", "SELECT 42"))) {
            return new String(answer.readAllBytes(), UTF_8);
        }
    }

    private static int select(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url, "admin", TOKEN);
                ResultSet rows = connection.createStatement().executeQuery("SELECT 42")) {
            rows.next();
            return rows.getInt(1);
        }
    }

    private static void generate(Path store, String arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString()));
        command.addAll(List.of(("-genkeypair -keyalg EC -storepass " + TOKEN + " " + arguments).split(" ")));
        Program.start(command, Map.of(), "KILL").finish(Duration.ofMinutes(1));
    }

    private static Path pem(String name, String kind, byte[] bytes) throws IOException {
        return Files.writeString(
                directory.resolve(name),
                "-----BEGIN " + kind + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + kind
                        + "-----\n");
    }
}
