package io.streamhouse.server.runtime.flink;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.server.runtime.Conditions;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedFlinkIT {
    @TempDir
    Path directory;

    @Test
    void runsAJobAndShowsItToThisMachinesOwnPagesAlone() throws Exception {
        Path leftOver = Files.createFile(
                Files.createDirectories(directory.resolve("tmp")).resolve("left-over"));
        int port = Ports.freeRange(3);
        try (EmbeddedFlink flink = EmbeddedFlink.start(directory, port)) {
            StreamExecutionEnvironment job = StreamExecutionEnvironment.getExecutionEnvironment();
            job.setParallelism(2).fromSequence(1, 100).rebalance().sinkTo(new DiscardingSink<>());
            flink.cluster().executeJobBlocking(job.getStreamGraph().getJobGraph());

            // Flink counts a job twice from when it has archived it until it has cleaned up after it.
            Conditions.await(
                    "the job is counted once", () -> get(port, "/overview").contains("\"jobs-finished\":1"));
            assertThat(get(port, "/overview")).contains("\"slots-total\":128");
            assertThat(get(port, "/config")).contains("\"web-submit\":false");
            assertThat(status(port, "Host: localhost:8000\r\nOrigin: http://localhost:8000"))
                    .contains(" 200 ");
            assertThat(status(port, "Host: 127.0.0.1:" + port + "\r\nOrigin: http://site.example"))
                    .contains(" 403 ");
            assertThat(status(port, "Host: localhost.site.example:" + port)).contains(" 403 ");
            assertThat(FlinkShutdownHooks.find()).isEmpty();
            assertThat(leftOver).doesNotExist();
        }
    }

    @Test
    void aPortInUseIsNamed() throws Exception {
        try (ServerSocket taken = new ServerSocket(Ports.freeRange(1), 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> EmbeddedFlink.start(directory, taken.getLocalPort()))
                    .isInstanceOf(StreamhouseException.class)
                    .hasMessage("Flink cannot listen on port " + taken.getLocalPort() + ": the address is in use");
        }
    }

    private static String status(int port, String headers) throws Exception {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write(("GET /overview HTTP/1.1\r\n" + headers + "\r\n\r\n").getBytes(US_ASCII));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
        }
    }

    private static String get(int port, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
