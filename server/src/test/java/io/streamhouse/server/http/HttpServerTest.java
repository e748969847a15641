package io.streamhouse.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.sql.SqlService;
import io.streamhouse.storage.hot.MemoryHotStore;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class HttpServerTest {
    private static final String TOKEN = "right";
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final AtomicBoolean READY = new AtomicBoolean(true);
    private static SqlService sql;
    private static HttpServer server;

    @BeforeAll
    static void start(@TempDir Path directory) {
        CommandRunner waitsForEver = (session, command, cancellation) -> {
            cancellation.sleep(Duration.ofHours(1));
            return Result.empty();
        };
        sql = new SqlService(
                new SqlService.Storage(new EmptyTables(), new MemoryHotStore(), null, null, directory, List.of()),
                waitsForEver,
                SqlLimits.DEFAULT);
        server = new HttpServer(
                0,
                READY::get,
                token -> Optional.of(new Principal("admin", "default")).filter(each -> token.equals(TOKEN)));
        server.serve(sql);
        server.route(
                "POST",
                "/echo/*",
                exchange -> exchange.send(List.of(
                        exchange.principal().name(),
                        exchange.rest(),
                        exchange.parameter("p"),
                        exchange.read(Integer.class))));
        server.route("GET", "/broken", exchange -> {
            throw new IllegalStateException("a secret");
        });
        server.start();
    }

    @AfterAll
    static void stop() {
        server.close();
        sql.close();
    }

    @Test
    void healthNeedsNoTokenAndFollowsReadiness() throws Exception {
        assertThat(send("GET", "/v1/health", "", "").statusCode()).isEqualTo(200);
        READY.set(false);
        try {
            assertThat(send("GET", "/v1/health", "", "").statusCode()).isEqualTo(503);
            assertThat(query("SELECT 1").statusCode()).isEqualTo(503);
            assertThat(send("POST", "/echo/a%20b/c?p=d", TOKEN, "7").body()).isEqualTo("[\"admin\",\"a b/c\",\"d\",7]");
        } finally {
            READY.set(true);
        }
    }

    @Test
    void answersWithColumnsRowsTierAndTime() throws Exception {
        assertThat(query("SELECT count(*) AS n FROM shop.orders").body())
                .isEqualTo("{\"columns\":[{\"name\":\"n\",\"type\":\"BIGINT\"}],\"rows\":[[0]],"
                        + "\"tier\":\"warm\",\"as_of\":\"1970-01-01T00:00:01.000000Z\"}");
        assertThat(send(
                                "POST",
                                "/v1/sql",
                                TOKEN,
                                "{\"query\": \"USE a\", \"settings\": {\"tier\": \"cold\", \"freshness\": null}}")
                        .body())
                .isEqualTo("{\"columns\":[],\"rows\":[],\"tier\":null,\"as_of\":null,"
                        + "\"settings\":{\"schema\":\"a\",\"tier\":\"cold\"}}");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            9007199254740992, 9007199254740993, -9223372036854775808 => 9007199254740992,"9007199254740993","-9223372036854775808"
            sum(3), 18446744073709551617, 1.50, 0.00000001 => 3,"18446744073709551617","1.50","0.00000001"
            0.1::REAL, 0.1::DOUBLE, 'nan'::REAL, '-inf'::DOUBLE => 0.1,0.1,"NaN","-Infinity"
            NULL, true, 'é"', 'abc'::BLOB, DATE '2031-05-06' => null,true,"é\\"","YWJj","2031-05-06"
            [1.5, NULL], {'a': [9007199254740993]} => ["1.5",null],{"a":["9007199254740993"]}
            """)
    void spellsValuesSoThatNoClientChangesThem(String values, String json) throws Exception {
        assertThat(query("SELECT " + values).body()).contains("\"rows\":[[" + json + "]]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            POST | /v1/sql | `` | {"query": "SELECT 1"} | 401 | UNAUTHENTICATED
            GET | /nothing | wrong | `` | 401 | UNAUTHENTICATED
            GET | /nothing | right | `` | 404 | NOT_FOUND
            GET | /v1/sql | right | `` | 405 | INVALID_REQUEST
            DELETE | /v1/%2F/%2e%2e | right | `` | 400 | INVALID_REQUEST
            GET | /broken | right | `` | 500 | INTERNAL_ERROR
            DELETE | /v1/queries/none | right | `` | 404 | NOT_FOUND
            POST | /v1/sql | right | `` | 400 | INVALID_REQUEST
            POST | /v1/sql | right | {"query": secret} | 400 | INVALID_REQUEST
            POST | /v1/sql | right | {"query": 1} | 400 | INVALID_REQUEST
            POST | /v1/sql | right | {"query": "SELECT 1", "tier": "warm"} | 400 | INVALID_REQUEST
            POST | /v1/sql | right | {"query": "SELECT 1", "settings": {"teir": "warm"}} | 400 | INVALID_OPTION
            POST | /v1/sql | right | {"query": "SELECT 1", "settings": {"freshness": 3}} | 400 | INVALID_REQUEST
            POST | /v1/sql | right | {"query": "SELECT nope"} | 400 | COLUMN_NOT_FOUND
            POST | /v1/sql | right | {"query": "SELECT if(i < 9000, i, error('no')) FROM range(9001) t(i)"} | 400 | QUERY_FAILED
            """)
    void refusesWithAJsonError(String method, String path, String token, String body, int status, String code)
            throws Exception {
        HttpResponse<String> response = send(method, path, token, body);
        JsonNode error = Json.MAPPER.readTree(response.body()).path("error");
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(error.path("code").asText()).isEqualTo(code);
        assertThat(error.path("hint").asText()).isNotBlank();
        assertThat(error.path("message").asText()).isNotBlank().doesNotContain("secret");
    }

    @Test
    void refusesALargeBodyBeforeReadingIt() throws Exception {
        try (Socket socket = post("large", 100 << 20, "")) {
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 413")
                    .contains("REQUEST_TOO_LARGE");
        }
    }

    @Test
    void streamsALargeResult() throws Exception {
        JsonNode rows = Json.MAPPER.readTree(query("FROM range(300000)").body()).path("rows");
        assertThat(rows).hasSize(300_000);
        assertThat(rows.get(299_999).toString()).isEqualTo("[299999]");
    }

    @Test
    void aLateFailureEndsWithTheErrorAndABrokenResponse() throws Exception {
        String query = "SELECT if(i < 600000, i, error('too far')) FROM range(700000) t(i)";
        assertThatThrownBy(() -> query(query)).isInstanceOf(IOException.class);
        try (Socket socket = post("late", query)) {
            String raw = new String(socket.getInputStream().readAllBytes(), UTF_8);
            assertThat(raw.substring(0, 12)).isEqualTo("HTTP/1.1 200");
            assertThat(raw.substring(raw.length() - 300).strip())
                    .contains("],\"error\":{\"code\":\"QUERY_FAILED\",\"message\":\"too far\"")
                    .endsWith("}}");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            command | SYNC shop
            subscribed | SUBSCRIBE SELECT 1
            silent | SELECT count(*) FROM range(1000000000000000) t(i) WHERE hash(i) = 1
            streaming | FROM range(1000000000000000)
            """)
    void stopsWhenTheClientLeaves(String id, String statement) throws Exception {
        Socket socket = post(id, statement);
        awaitRunning(id, true);
        socket.close();
        awaitRunning(id, false);
        assertThat(send("DELETE", "/v1/queries/" + id, TOKEN, "").statusCode()).isEqualTo(404);
    }

    @Test
    void cancelsById() throws Exception {
        try (Socket socket = post("named", "SYNC shop")) {
            awaitRunning("named", true);
            assertThat(send("DELETE", "/v1/queries/named", TOKEN, "").statusCode())
                    .isEqualTo(204);
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 400")
                    .contains("QUERY_CANCELLED");
        }
    }

    @Test
    void pushesASubscriptionAsEventsUntilItIsCancelled() throws Exception {
        assertThat(query("SUBSCRIBE SELECT nothing").statusCode()).isEqualTo(400);
        try (Socket socket = post("live", "SUBSCRIBE SELECT now() IS NULL AS n, 'a\nb' || uuid() AS t EVERY '50ms'")) {
            BufferedReader lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            assertThat(lines.lines()
                            .takeWhile(line -> !line.equals("event: change"))
                            .toList())
                    .contains("Content-Type: text/event-stream", "event: result")
                    .anyMatch(line -> line.matches("data: .\"columns\":.*,\"rows\":..false,\"a.nb.*,\"as_of\":null."));
            assertThat(Json.read(lines.readLine().substring("data: ".length()), JsonNode.class)
                            .get("removed"))
                    .hasSize(1);
            send("DELETE", "/v1/queries/live", TOKEN, "");
            assertThat(lines.lines().toList())
                    .contains("event: error")
                    .anyMatch(line -> line.contains("QUERY_CANCELLED"));
        }
    }

    @Test
    void cancelsASubscriberThatTakesNothing() throws Exception {
        try (Socket socket = post("stuck", "SUBSCRIBE SELECT repeat('x', 1000000) || i FROM range(15) t(i)")) {
            assertThat(socket.getInputStream().read()).isPositive();
            send("DELETE", "/v1/queries/stuck", TOKEN, "");
            awaitRunning("stuck", false);
        }
    }

    @Test
    void aSlowAnswerOutlastsTheIdleTimeout() throws Exception {
        Duration idle = Duration.ofSeconds(1);
        try (HttpServer impatient = new HttpServer(
                Listening.LOOPBACK, 0, READY::get, token -> Optional.of(new Principal("a", "b")), idle)) {
            impatient.route("GET", "/slow", exchange -> {
                // Between two timeouts, since one that falls into the very write fails it.
                exchange.whenClientLeaves().sleep(idle.multipliedBy(5).dividedBy(2));
                exchange.send(7);
            });
            impatient.start();
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + impatient.port() + "/slow"))
                    .header("Authorization", "Bearer " + TOKEN)
                    .build();
            assertThat(CLIENT.send(request, HttpResponse.BodyHandlers.ofString())
                            .body())
                    .isEqualTo("7");
        }
    }

    @Test
    void saysWhenItsPortIsTaken() {
        try (HttpServer second = new HttpServer(server.port(), READY::get, token -> Optional.empty())) {
            assertThatThrownBy(second::start).hasMessageStartingWith("Cannot listen on port " + server.port());
        }
    }

    private static void awaitRunning(String id, boolean running) throws Exception {
        while (query("SELECT id FROM sys.queries").body().contains("[\"" + id + "\"]") != running) {
            Thread.sleep(20);
        }
    }

    private static HttpResponse<String> query(String query) throws Exception {
        return send("POST", "/v1/sql", TOKEN, Json.write(Map.of("query", query)));
    }

    private static HttpResponse<String> send(String method, String path, String token, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static Socket post(String id, String query) throws IOException {
        String body = Json.write(Map.of("query", query));
        return post(id, body.length(), body);
    }

    private static Socket post(String id, int length, String body) throws IOException {
        Socket socket = new Socket(InetAddress.getByName("127.0.0.1"), server.port());
        String request = "POST /v1/sql HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer "
                + TOKEN + "\r\nX-Query-Id: " + id + "\r\nContent-Length: " + length + "\r\n\r\n" + body;
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    /** Every name is a table with no rows. */
    private static final class EmptyTables implements ReadCatalog, QueryPlan {
        @Override
        public QueryPlan plan(Session session, List<TableReference> references, List<HistoryRequest> histories) {
            return this;
        }

        @Override
        public List<ReadPlan> tables() {
            TableSchema schema = new TableSchema(List.of(new Column(1, "id", DataType.Primitive.BIGINT)), List.of(0));
            return List.of(new ReadPlan(table(null, null), schema, Tier.WARM, null, null, 1_000_000));
        }

        @Override
        public List<Table> tables(Principal principal) {
            return List.of();
        }

        @Override
        public Table table(Session session, TableReference reference) {
            return new Table(
                    1, 1, new TableName("shop", "orders"), Table.State.LIVE, Slas.DEFAULT, null, null, null, List.of());
        }

        @Override
        public SystemTable systemTable(Principal principal, String name) {
            return new SystemTable(List.of(), List.of());
        }

        @Override
        public List<String> systemTableNames() {
            return List.of();
        }

        @Override
        public void close() {}
    }
}
