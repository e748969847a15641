package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Program;
import io.streamhouse.server.runtime.fluss.EmbeddedFluss;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import io.streamhouse.storage.row.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.auth2.BearerCredentialWriter;
import org.apache.arrow.flight.grpc.CredentialCallOption;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Two servers on one catalog and one Fluss, and no Flink. The fault suite has the whole cluster. */
@EnabledIfSystemProperty(named = "streamhouse.takeover", matches = "true")
class TakeOverIT {
    private static final Duration LIMIT = Duration.ofMinutes(2);

    @TempDir
    Path folder;

    private final Map<String, String> settings = new HashMap<>();

    private final class Server implements AutoCloseable {
        final int port = Ports.freeRange(20);
        final Path data = folder.resolve("server-" + port);
        Program process;

        Server() {
            start();
        }

        void start() {
            process = Distribution.spawn(
                    settings, List.of("run", "server", "--data", data.toString(), "--port", Integer.toString(port)));
        }

        String token() {
            try {
                return Files.readString(data.resolve("admin.token")).strip();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        SqlClient client() {
            return new SqlClient(URI.create("http://127.0.0.1:" + port), token(), LIMIT);
        }

        String get(String path) {
            SqlClient client = client();
            return client.send(HttpRequest.newBuilder(client.url().resolve(path))
                            .header("Authorization", "Bearer " + token()))
                    .body();
        }

        void awaitReady() {
            process.awaitReady(
                    () -> process.output().contains("has started")
                            && get("/v1/health").contains("\"epoch\""),
                    LIMIT);
        }

        String rows() {
            return client().sql("SELECT id, n FROM app.t ORDER BY id")
                    .json()
                    .path("rows")
                    .toString();
        }

        long countByFlight() throws Exception {
            CallOption login = new CredentialCallOption(new BearerCredentialWriter(token()));
            try (BufferAllocator allocator = new RootAllocator()) {
                FlightSqlClient flight = new FlightSqlClient(
                        FlightClient.builder(allocator, Location.forGrpcInsecure("127.0.0.1", port + 2))
                                .build());
                FlightStream rows = flight.getStream(
                        flight.execute("SELECT count(*) FROM app.t", login)
                                .getEndpoints()
                                .get(0)
                                .getTicket(),
                        login);
                rows.next();
                long count = (Long) rows.getRoot().getVector(0).getObject(0);
                rows.close();
                flight.close();
                return count;
            }
        }

        String countByPostgres() throws SQLException {
            try (Connection connection = DriverManager.getConnection(
                            "jdbc:postgresql://127.0.0.1:" + (port + 1) + "/default", "admin", token());
                    Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("SELECT count(*) FROM app.t")) {
                rows.next();
                return rows.getString(1);
            }
        }

        @Override
        public void close() {
            process.close();
            System.out.println(process.output());
        }
    }

    @Test
    void aStandbyAnswersThroughoutAndAFrozenLeaderComesBackToNothing() throws Exception {
        try (Postgres postgres = Postgres.start();
                EmbeddedFluss fluss = EmbeddedFluss.start(folder.resolve("fluss"), Ports.freeRange(3))) {
            configure(postgres, fluss.address());
            try (Server one = new Server();
                    Server other = new Server()) {
                one.awaitReady();
                other.awaitReady();
                Server leader = one.get("/v1/health").contains("\"role\":\"leader\"") ? one : other;
                Server standby = leader.equals(one) ? other : one;
                assertThat(leader.get("/metrics")).contains("streamhouse_server_leader 1");
                assertThat(standby.get("/metrics")).contains("streamhouse_server_leader 0");
                assertThat(standby.process.output()).contains("is prepared to lead");
                assertThat(standby.token()).isEqualTo(leader.token());
                standby.client().sql("CREATE SCHEMA app; CREATE TABLE app.t (id BIGINT PRIMARY KEY, n BIGINT)");
                standby.client().sql("INSERT INTO app.t VALUES (1, 1)");
                try (RedisClient redis = RedisClient.of(standby.port + 5, standby.token())) {
                    redis.call("XADD app.events 1-1 a b");
                    redis.call("XGROUP CREATE app.events readers 0");
                    redis.call("XREADGROUP GROUP readers ann STREAMS app.events >");
                }

                takeOverFromAFrozenLeader(leader, standby);
                undoALateWrite(postgres, fluss.address(), standby);
                waitThroughAnOutage(postgres, standby);
                leader.start();
                leader.awaitReady();
                handOverUnderLoad(standby, leader);
            }
        }
    }

    private static void handOverUnderLoad(Server leader, Server standby) throws Exception {
        SqlClient client = standby.client();
        long written = 0;
        for (; !standby.get("/v1/health").contains("\"role\":\"leader\""); written++) {
            if (written == 3) {
                leader.process.signal("TERM");
            }
            client.sql("UPDATE app.t SET n = n + 1 WHERE id = 1");
        }
        assertThat(standby.rows()).startsWith("[[1," + (2 + written) + "]");
        assertThat(leader.process.await(LIMIT)).isIn(0, 143);
    }

    private void configure(Postgres postgres, FlussAddress fluss) throws IOException {
        postgres.createDatabase("catalog");
        String nowhere = "http://127.0.0.1:" + Ports.freeRange(1);
        settings.putAll(Map.of(
                "STREAMHOUSE_CATALOG_URL",
                "postgresql://postgres@127.0.0.1:" + postgres.port() + "/catalog",
                "STREAMHOUSE_CATALOG_PASSWORD",
                postgres.password(),
                "STREAMHOUSE_SECRET_KEY_FILE",
                Files.writeString(folder.resolve("key"), "5a".repeat(32)).toString(),
                "STREAMHOUSE_SERVER_LEASE",
                "2s",
                "STREAMHOUSE_WAREHOUSE",
                folder.resolve("warehouse").toString(),
                "STREAMHOUSE_FLUSS_SERVERS",
                String.join(",", fluss.servers()),
                "STREAMHOUSE_FLUSS_REPLICAS",
                "1",
                "STREAMHOUSE_FLINK_URL",
                nowhere,
                "STREAMHOUSE_FLINK_STORAGE",
                folder.resolve("flink").toString(),
                "STREAMHOUSE_SERVER_URL",
                nowhere));
        settings.put("STREAMHOUSE_JAVA_OPTS", "-Xms64m -Xmx384m -XX:TieredStopAtLevel=1");
    }

    private static void takeOverFromAFrozenLeader(Server leader, Server standby) throws Exception {
        leader.process.signal("STOP");
        Await.until(
                "the standby misses the leader",
                () -> !standby.get("/v1/health").contains("\"epoch\":1"));
        FutureTask<String> byPostgres = new FutureTask<>(standby::countByPostgres);
        new Thread(byPostgres).start();
        FutureTask<Long> byFlight = new FutureTask<>(standby::countByFlight);
        new Thread(byFlight).start();
        assertThat(standby.rows()).isEqualTo("[[1,1]]");
        assertThat(byPostgres.get()).isEqualTo("1");
        assertThat(byFlight.get()).isEqualTo(1);
        standby.client().sql("UPDATE app.t SET n = 2");
        try (RedisClient redis = RedisClient.of(standby.port + 5, standby.token())) {
            assertThat(redis.call("XACK app.events readers 1-1")).isEqualTo(1L);
        }

        // It finds this request waiting when it wakes up.
        try (Socket stale = new Socket("127.0.0.1", leader.port)) {
            String query = "{\"query\": \"SELECT n FROM app.t\"}";
            stale.getOutputStream()
                    .write(("POST /v1/sql HTTP/1.0\r\nAuthorization: Bearer " + leader.token() + "\r\nContent-Length: "
                                    + query.length() + "\r\n\r\n" + query)
                            .getBytes(UTF_8));
            leader.process.signal("CONT");
            assertThat(leader.process.await(LIMIT)).isEqualTo(70);
            assertThat(answerOn(stale)).doesNotContain("200 OK");
        }
        assertThat(leader.process.output()).contains("another server has taken over");
    }

    private static String answerOn(Socket socket) throws IOException {
        try {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (SocketException reset) {
            return "";
        }
    }

    /** As one that an old leader had on its way. */
    private static void undoALateWrite(Postgres postgres, FlussAddress fluss, Server leader) {
        Generation generation = postgres.query("catalog", "SELECT document FROM streamhouse.tables").stream()
                .map(row -> Json.read(row.get(0), TableRecord.class).table())
                .filter(table -> table.name().table().equals("t"))
                .findAny()
                .orElseThrow()
                .generation();
        try (HotStore hot = FlussHotStore.connect(fluss)) {
            HotWriter late = hot.table(generation).writer();
            late.upsert(new Version(new Object[] {2L, 99L}, 2, 2, 1, false));
            late.flush();
        }
        assertThat(leader.rows()).isEqualTo("[[1,2]]");
        leader.client().sql("INSERT INTO app.t VALUES (2, 3)");
        assertThat(leader.rows()).isEqualTo("[[1,2],[2,3]]");
    }

    private static void waitThroughAnOutage(Postgres postgres, Server leader) throws Exception {
        postgres.stop();
        FutureTask<Reply> write = new FutureTask<>(() -> leader.client().sql("INSERT INTO app.t VALUES (3, 4)"));
        new Thread(write).start();
        Await.until("the lease has run out", () -> leader.get("/metrics").contains("streamhouse_server_leader 0"));
        postgres.restart();
        write.get();
        assertThat(leader.rows()).isEqualTo("[[1,2],[2,3],[3,4]]");
    }
}
