package io.streamhouse.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.server.listen.Leadership;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.listen.Relay;
import io.streamhouse.server.runtime.Conditions;
import io.streamhouse.sql.Cancellation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A standby's ports before leaders that are real servers with routes of the test's. */
class FrontTest {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final class View implements Leadership {
        volatile Lease.Holder holder;
        volatile boolean here;
        volatile boolean worthWaiting = true;

        @Override
        public boolean servesHere() {
            return here;
        }

        @Override
        public boolean isWorthWaiting() {
            return worthWaiting;
        }

        @Override
        public Optional<Lease.Holder> holder() {
            return Optional.ofNullable(holder);
        }
    }

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    private final CompletableFuture<Void> thaw = new CompletableFuture<>();
    private final View view = new View();
    private final HttpServer standby = server(view);

    @AfterEach
    void stop() throws Exception {
        thaw.complete(null);
        for (AutoCloseable each : started) {
            each.close();
        }
    }

    private HttpServer server(View its) {
        HttpServer server = new HttpServer(
                0,
                () -> true,
                token -> Optional.of(new Principal(token, "default")).filter(any -> token.equals("ann")));
        server.forward(its, port -> port);
        server.start();
        started.push(server);
        return server;
    }

    /** Its routes answer with its name and the length of the body. */
    private View leader(int epoch, boolean frozen) {
        View its = new View();
        its.here = true;
        HttpServer server = server(its);
        Route route = exchange -> {
            int length = exchange.stream().readAllBytes().length;
            seen.add("leader " + epoch);
            if (frozen) {
                thaw.join();
            }
            exchange.send(List.of(epoch, length));
        };
        List.of("/v1/sql", "/v1/load", "/internal/call").forEach(path -> server.route("POST", path, route));
        server.mount(
                "/echo/", exchange -> exchange.send("text/plain", exchange.rest() + " " + exchange.parameter("q")));
        server.route("GET", "/v1/events", exchange -> {
            Cancellation left = exchange.whenClientLeaves();
            exchange.output("text/event-stream").write("first\n".getBytes(UTF_8));
            while (!left.isCancelled()) {
                LockSupport.parkNanos(1_000_000);
            }
            seen.add("left");
        });
        its.holder = new Lease.Holder(epoch, "127.0.0.1", server.port(), true);
        return its;
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + standby.port() + path))
                .timeout(Duration.ofMinutes(1))
                .header("Authorization", "Bearer ann");
    }

    private static CompletableFuture<String> send(HttpRequest.Builder request) {
        return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(response -> response.statusCode() + " " + response.body());
    }

    private CompletableFuture<String> post(String path, String body) {
        return send(request(path).POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    private CompletableFuture<String> sql(String script) {
        return post("/v1/sql", Json.write(Map.of("query", script)));
    }

    private String next() throws InterruptedException {
        return seen.poll(1, TimeUnit.MINUTES);
    }

    @Test
    void requestsAndAnswersPassUnchanged() throws Exception {
        view.holder = leader(1, false).holder;
        assertThat(post("/v1/load", "x".repeat(3_000_000)).get()).isEqualTo("200 [1,3000000]");
        byte[] chunked = new byte[2_000_000];
        assertThat(send(request("/v1/load")
                                .expectContinue(true)
                                .POST(HttpRequest.BodyPublishers.ofInputStream(
                                        () -> new ByteArrayInputStream(chunked))))
                        .get())
                .isEqualTo("200 [1,2000000]");
        assertThat(send(request("/echo/a%2Fb%25?q=%7B+")).get()).isEqualTo("200 a%2Fb%25 { ");
        assertThat(send(request("/echo/a").method("HEAD", HttpRequest.BodyPublishers.noBody()))
                        .get())
                .isEqualTo("200 ");
        assertThat(send(request("/v1/sql").setHeader("Authorization", "Bearer no"))
                        .get())
                .startsWith("401")
                .contains("UNAUTHENTICATED");
        assertThat(send(request("/metrics")).get()).endsWith("streamhouse_server_leader 0\n");
        assertThat(send(request("/v1/health")).get()).contains("\"role\":\"standby\"", "\"epoch\":1");
        try (Socket socket = new Socket("127.0.0.1", standby.port())) {
            socket.getOutputStream().write("GET /echo/a?q=up{a=\"b|c\"} HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .endsWith("a up{a=\"b|c\"}");
        }
    }

    @Test
    void aStreamArrivesAsItIsWrittenAndTheLeaderLearnsThatItsClientLeft() throws Exception {
        view.holder = leader(1, false).holder;
        try (InputStream events = HTTP.send(request("/v1/events").build(), HttpResponse.BodyHandlers.ofInputStream())
                .body()) {
            assertThat(events.readNBytes(6)).asString().isEqualTo("first\n");
        }
        assertThat(next()).isEqualTo("left");
    }

    @Test
    void whenALeaderFreezesReadsGoToTheNextAndWritesAreNeverSentTwice() throws Exception {
        view.holder = leader(1, true).holder;
        CompletableFuture<String> read = sql("USE app; SELECT 1");
        CompletableFuture<String> write = sql("SELECT 1; DELETE FROM t");
        CompletableFuture<String> call = post("/internal/call", "[]");
        assertThat(List.of(next(), next(), next())).containsOnly("leader 1");
        view.holder = leader(2, false).holder;
        assertThat(read.get()).startsWith("200 [2,");
        assertThat(write.get()).startsWith("502").contains("OUTCOME_UNKNOWN");
        assertThatThrownBy(call::get).hasCauseInstanceOf(IOException.class);
        assertThat(seen).containsExactly("leader 2");
    }

    @Test
    void aWriteThatNoLeaderHasRunIsHeldForTheNext() throws Exception {
        View lapsed = leader(1, false);
        lapsed.here = false;
        for (Lease.Holder gone :
                Arrays.asList(null, lapsed.holder, new Lease.Holder(1, "127.0.0.1", Ports.freeRange(1), true))) {
            view.holder = gone;
            CompletableFuture<String> write = sql("DELETE FROM t");
            assertThatThrownBy(() -> write.get(150, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            // Not a later epoch, which would leave an attempt under way with an unknown outcome.
            lapsed.here = true;
            view.holder = lapsed.holder;
            assertThat(write.get()).startsWith("200 [1,");
            lapsed.here = false;
        }
        assertThat(seen).hasSize(3);
    }

    @Test
    void slowClientsWithoutATokenGiveUpTheirPlaces() throws Exception {
        view.holder = leader(1, false).holder;
        List<Socket> strangers = new ArrayList<>();
        for (int count = 0; count < Front.MOST_PASSED; count++) {
            Socket socket = new Socket("127.0.0.1", standby.port());
            started.push(socket);
            strangers.add(socket);
            socket.setSoTimeout(60_000);
            socket.getOutputStream()
                    .write("POST /v1/sql HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n"
                            .getBytes(UTF_8));
            // It has a place once it is asked for its body.
            assertThat(socket.getInputStream().readNBytes(25)).asString().isEqualTo("HTTP/1.1 100 Continue\r\n\r\n");
        }

        Conditions.await(
                "a request with a token gets a place",
                () -> sql("SELECT 1").join().startsWith("200"));
        assertThat(strangers.get(0).getInputStream().read()).isNegative();
    }

    @Test
    void withoutALeaderForLongItRefusesAtOnceAndIsLiveButNotReady() throws Exception {
        view.worthWaiting = false;
        assertThat(sql("SELECT 1").get()).startsWith("503").contains("No server leads");
        assertThat(send(request("/v1/health")).get()).startsWith("503");
        assertThat(send(request("/v1/live")).get()).startsWith("200");
    }

    @Test
    void aConnectionIsHeldAndGoesToTheNextLeaderUntilOneHasAnswered() throws Exception {
        InetAddress loopback = Listening.LOOPBACK.address();
        try (Relay relay = Relay.start(Listening.LOOPBACK, 0, "a test", view, port -> port, true);
                ServerSocket frozen = new ServerSocket(0, 1, loopback);
                ServerSocket next = new ServerSocket(0, 1, loopback);
                Socket client = new Socket(loopback, relay.port())) {
            client.setSoTimeout(60_000);
            client.getOutputStream().write("hello".getBytes(UTF_8));
            view.holder = new Lease.Holder(1, "127.0.0.1", frozen.getLocalPort(), true);
            try (Socket first = frozen.accept()) {
                assertThat(first.getInputStream().readNBytes(5)).asString().isEqualTo("hello");
                view.holder = new Lease.Holder(2, "127.0.0.1", next.getLocalPort(), true);
                try (Socket second = next.accept()) {
                    assertThat(second.getInputStream().readNBytes(5)).asString().isEqualTo("hello");
                    byte[] answer = new byte[8 << 20];
                    new Random(1).nextBytes(answer);
                    FutureTask<byte[]> read =
                            new FutureTask<>(() -> client.getInputStream().readNBytes(answer.length));
                    new Thread(read).start();
                    second.getOutputStream().write(answer);
                    assertThat(Arrays.equals(read.get(), answer)).isTrue();
                    view.holder = new Lease.Holder(3, "127.0.0.1", frozen.getLocalPort(), true);
                    assertThat(client.getInputStream().read()).isNegative();
                }
            }
        }
    }
}
