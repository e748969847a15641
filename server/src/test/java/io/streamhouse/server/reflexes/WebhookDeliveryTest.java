package io.streamhouse.server.reflexes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhookDeliveryTest {
    private final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final Reflex reflex = TriggerTest.reflex("c", null, 0);
    private Instant now = Instant.EPOCH;
    private HttpServer receiver;
    private ReflexStore store;
    private String host;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        receiver = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        host = "127.0.0.1:" + receiver.getAddress().getPort();
        receiver.createContext("/", exchange -> {
            calls.add(exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Idempotency-Key") + " "
                    + exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            int status = Objects.requireNonNullElse(statuses.poll(), 204);
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.getResponseHeaders().add("Retry-After", status == 429 ? "90" : "soon");
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        receiver.start();
        store = new ReflexStore(directory.resolve("reflex.db"), reflex.types());
        store.fire(1, store.encode(new Object[] {7L, null}));
        store.fire(2, store.encode(new Object[] {8L, 1L}));
    }

    @AfterEach
    void stop() {
        receiver.stop(0);
        store.close();
    }

    private Delivery delivery(String allowed) {
        return new WebhookDelivery(reflex, "http://u:p%40@" + host + "/secret", Webhooks.parse(allowed), () -> now);
    }

    @Test
    void repeatsTheSameCallEverMoreSlowlyAndFollowsNoRedirect() throws InterruptedException {
        statuses.addAll(List.of(500, 307, 429, 404));
        Delivery delivery = delivery(host);
        for (long pauseMillis : new long[] {500, 1_000, 90_000, 4_000}) {
            assertThat(delivery.deliver(store)).isEqualTo(pauseMillis);
            assertThat(delivery.deliver(store)).isEqualTo(pauseMillis);
            assertThat(delivery.error()).contains(host).doesNotContain("secret");
            now = now.plusMillis(pauseMillis);
        }
        delivery.deliver(store);
        assertThat(calls).hasSize(6).last().asString().startsWith("/secret id-2");
        assertThat(calls.subList(0, 5))
                .containsOnly("/secret id-1 Basic dTpwQA== "
                        + "{'id':'id-1','reflex':'r','table':'s.t','fired_at':'1970-01-01T00:00:00.000001Z','key':{'key':7},'row':{'key':7,'place':null}}"
                                .replace('\'', '"'));
        assertThat(delivery.error()).isNull();
        assertThat(store.counts()).isEqualTo(Map.of("fired", 2L, "delivered", 2L));
    }

    @Test
    void givesUpWhatIsRefusedAndWhatIsADayOld() throws InterruptedException {
        statuses.addAll(List.of(422, 503, 503));
        Delivery delivery = delivery(host);
        delivery.deliver(store);
        assertThat(store.waiting()).isOne();
        now = now.plus(Duration.ofHours(25));
        delivery.deliver(store);
        assertThat(delivery.error()).contains("answered 503", "id-2 has been given up");
        assertThat(store.counts()).isEqualTo(Map.of("fired", 2L, "delivered", 0L, "given_up", 2L));
    }

    @Test
    void keepsTheFiringsAndSendsNothingOnceTheHostIsOffTheList() {
        assertThatThrownBy(() -> delivery("").deliver(store)).hasMessageContaining("allow-list");
        assertThat(calls).isEmpty();
        assertThat(store.waiting()).isEqualTo(2);
    }
}
