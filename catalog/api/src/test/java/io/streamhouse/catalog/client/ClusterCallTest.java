package io.streamhouse.catalog.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClusterCallTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    private final List<HttpServer> servers = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Semaphore questions = new Semaphore(0);

    @AfterEach
    void stop() {
        threads.shutdownNow();
        servers.forEach(server -> server.stop(0));
    }

    /** It says the same of every call that it is asked about. */
    private URI server(boolean knows, HttpHandler work) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/work", work);
        server.createContext(CatalogEndpoint.CALLS, exchange -> {
            answer(exchange, Boolean.toString(knows)).close();
            questions.release();
        });
        server.start();
        servers.add(server);
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    private static OutputStream answer(HttpExchange exchange, String text) throws IOException {
        exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(text.getBytes(UTF_8));
        exchange.getResponseBody().flush();
        return exchange.getResponseBody();
    }

    private static String call(URI... cluster) throws IOException, InterruptedException {
        ClusterCall call =
                new ClusterCall(new CatalogEndpoint(cluster[0], "token", null, List.of(cluster)), Duration.ofMillis(5));
        try (InputStream body =
                call.send("/work", HttpRequest.BodyPublishers.noBody(), LONG).body()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    @Test
    void aSilentCallGoesOnWhileTheLeaderHasItAndPassesOverAServerThatIsDown() throws Exception {
        String text = "x".repeat(200_000);
        URI slow = server(true, exchange -> {
            questions.acquireUninterruptibly(3);
            try (OutputStream out = answer(exchange, text)) {
                questions.acquireUninterruptibly(3);
                out.write('!');
            }
        });
        URI down = server(true, HttpExchange::close);
        servers.remove(1).stop(0);

        assertThat(call(down, slow)).isEqualTo(text + "!");
    }

    @Test
    void aLeaderThatAStandbyLostCountsAsNoAnswer() throws IOException {
        URI standby = server(false, exchange -> {
            byte[] refusal = Json.write(Map.of("error", Map.of("code", ErrorCode.OUTCOME_UNKNOWN)))
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(502, refusal.length);
            exchange.getResponseBody().write(refusal);
            exchange.close();
        });

        assertThatThrownBy(() -> CatalogClient.post(new CatalogEndpoint(standby, "token"), "/work", List.of()))
                .isInstanceOf(UncheckedIOException.class);
    }

    @Test
    void aFailureThatIsNotTheCatalogsOwnCountsAsNoAnswer() throws IOException {
        URI proxy = server(false, exchange -> {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(503, -1);
            exchange.close();
        });

        assertThatThrownBy(() -> CatalogClient.post(new CatalogEndpoint(proxy, "token"), "/work", List.of()))
                .isInstanceOf(UncheckedIOException.class)
                .rootCause()
                .hasMessageContaining("503");
    }

    @Test
    void aCallThatTheLeaderDoesNotHaveIsGivenUpBeforeOrDuringItsAnswer() throws IOException {
        for (HttpHandler freezing : List.<HttpHandler>of(exchange -> {}, exchange -> answer(exchange, "half"))) {
            URI frozen = server(false, freezing);

            assertThatThrownBy(() -> call(frozen)).hasMessageContaining("does not have the call");
        }
    }
}
