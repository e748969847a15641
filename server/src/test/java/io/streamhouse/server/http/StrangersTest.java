package io.streamhouse.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.server.listen.Leadership;
import io.streamhouse.server.listen.Listening;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Clients that are slow to show a token, at a leader and at a standby. On a busy machine the prompt ones may need another try. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StrangersTest {
    private static final Duration DEADLINE = Duration.ofMillis(500);
    private static final int PATIENCE_MILLIS = 30_000;
    private static final String SLOW_FORM = "POST /form/ HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\na=";
    private static final String FORM = "POST /form/ HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\na=b";
    private static final String WAIT = "GET /wait HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ann\r\n\r\n";

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final Semaphore waiting = new Semaphore(0);
    private final CompletableFuture<Void> release = new CompletableFuture<>();

    @AfterEach
    void stop() throws Exception {
        release.complete(null);
        for (AutoCloseable each : started) {
            each.close();
        }
    }

    @Test
    void onlyARequestWithATokenOutlastsTheDeadline() throws IOException, InterruptedException {
        HttpServer leader = server();
        leader.mount("/form/", exchange -> exchange.send(exchange.form()));
        leader.route("GET", "/wait", exchange -> {
            waiting.release();
            release.join();
            exchange.send("done");
        });
        leader.start();
        HttpServer standby = server();
        standby.forward(
                new Leadership() {
                    @Override
                    public boolean servesHere() {
                        return false;
                    }

                    @Override
                    public boolean isWorthWaiting() {
                        return true;
                    }

                    @Override
                    public Optional<Lease.Holder> holder() {
                        return Optional.of(new Lease.Holder(1, "127.0.0.1", leader.port(), true));
                    }
                },
                port -> port);
        standby.start();

        List<Socket> users = List.of(admitted(leader), admitted(standby));
        List<Socket> strangers = new ArrayList<>();
        for (HttpServer server : List.of(leader, standby)) {
            assertThat(prompt(server, FORM)).contains("Connection: close", "{\"a\":\"b\"}");
            for (String start : List.of("", "GET /wait HTTP/1.1\r\nHo", SLOW_FORM)) {
                strangers.add(send(server, start));
            }
        }
        for (Socket stranger : strangers) {
            assertThat(answer(stranger)).doesNotContain("200 OK");
        }
        release.complete(null);
        for (Socket user : users) {
            StringBuilder answer = new StringBuilder();
            while (!answer.toString().endsWith("\"done\"")) {
                int next = user.getInputStream().read();
                assertThat(next).isNotNegative();
                answer.append((char) next);
            }
            assertThat(answer).contains("200 OK").doesNotContain("Connection: close");
        }
        assertThat(prompt(leader, FORM.replace("Length: 3", "Length: 20000"))).contains("larger than 16 KiB");
    }

    private HttpServer server() {
        HttpServer server = new HttpServer(
                Listening.LOOPBACK,
                0,
                () -> true,
                token -> Optional.of(new Principal(token, "default")).filter(any -> token.equals("ann")),
                Duration.ofMinutes(2),
                DEADLINE);
        started.push(server);
        return server;
    }

    /** A connection whose request is being worked on. */
    private Socket admitted(HttpServer server) throws IOException, InterruptedException {
        while (true) {
            Socket socket = send(server, WAIT);
            while (!isClosed(socket)) {
                if (waiting.tryAcquire(10, TimeUnit.MILLISECONDS)) {
                    return socket;
                }
            }
        }
    }

    private static boolean isClosed(Socket socket) throws IOException {
        socket.setSoTimeout(1);
        try {
            return answer(socket).isEmpty();
        } catch (SocketTimeoutException open) {
            return false;
        } finally {
            socket.setSoTimeout(PATIENCE_MILLIS);
        }
    }

    private String prompt(HttpServer server, String request) throws IOException {
        String answer = "";
        while (answer.isEmpty()) {
            answer = answer(send(server, request));
        }
        return answer;
    }

    private Socket send(HttpServer server, String text) throws IOException {
        Socket socket = new Socket("127.0.0.1", server.port());
        started.push(socket);
        socket.setSoTimeout(PATIENCE_MILLIS);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    /** All that comes before the server hangs up. */
    private static String answer(Socket socket) throws IOException {
        try {
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (SocketException reset) {
            return "";
        }
    }
}
