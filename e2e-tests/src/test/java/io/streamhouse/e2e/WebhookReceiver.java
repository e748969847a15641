package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A loopback server that notes each call, and answers as it is told. */
final class WebhookReceiver implements AutoCloseable {
    record Call(String key, String body, int status) {}

    final List<Call> calls = new CopyOnWriteArrayList<>();
    volatile int status = 200;

    private final HttpServer server;

    WebhookReceiver() {
        try {
            server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            Call call = new Call(
                    exchange.getRequestHeaders().getFirst("Idempotency-Key"),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    status);
            calls.add(call);
            exchange.sendResponseHeaders(call.status(), -1);
            exchange.close();
        });
        // Its thread takes after the one that starts it, and must not keep the tests' process alive.
        CompletableFuture.runAsync(server::start, task -> {
                    Thread thread = new Thread(task);
                    thread.setDaemon(true);
                    thread.start();
                })
                .join();
    }

    String address() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
