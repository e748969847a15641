package io.streamhouse.server.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One session with a server. One thread runs statements, and any other may cancel them. */
final class ServerClient {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int CANCEL_MILLIS = 3_000;

    private final URI url;
    private final String token;
    private final String hintIfDown;
    private Map<String, String> settings = Map.of();
    private volatile @Nullable Request running;

    private record Request(String id, HttpURLConnection connection, AtomicBoolean cancelled) {}

    ServerClient(URI url, String token, String hintIfDown) {
        this.url = url;
        this.token = token.strip();
        this.hintIfDown = hintIfDown;
        if (!this.token.matches("[ -~]+")) {
            throw new StreamhouseException(
                    ErrorCode.UNAUTHENTICATED,
                    "The token is empty or holds characters that no token has",
                    "Copy it again, as one line.");
        }
    }

    URI url() {
        return url;
    }

    /** A second session, with default settings. */
    ServerClient another() {
        return new ServerClient(url, token, hintIfDown);
    }

    Answer execute(String statement, RowSink sink) {
        Request request = new Request(UUID.randomUUID().toString(), open("POST", "/v1/sql"), new AtomicBoolean());
        HttpURLConnection connection = request.connection();
        boolean connected = false;
        running = request;
        try {
            byte[] body = body(statement);
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setRequestProperty("X-Query-Id", request.id());
            connection.setDoOutput(true);
            // This also stops the JDK from silently sending a statement twice.
            connection.setFixedLengthStreamingMode(body.length);
            try (OutputStream output = connection.getOutputStream()) {
                connected = true;
                output.write(body);
            }
            Answer answer = read(connection, sink);
            settings = Objects.requireNonNullElse(answer.settings(), settings);
            return answer;
        } catch (IOException e) {
            if (request.cancelled().get()) {
                throw cancellation();
            }
            throw connected
                    ? new StreamhouseException(
                            ErrorCode.UNAVAILABLE,
                            "The connection to " + url + " broke before the whole answer came",
                            "Check that the server is running. A statement that changes something may have taken effect.",
                            e)
                    : new StreamhouseException(
                            ErrorCode.UNAVAILABLE,
                            "Could not reach Streamhouse at " + url + ": " + StreamhouseException.describe(e),
                            hintIfDown,
                            e);
        } catch (UncheckedIOException e) {
            cancel();
            throw e;
        } finally {
            running = null;
        }
    }

    private Answer read(HttpURLConnection connection, RowSink sink) throws IOException {
        int status = connection.getResponseCode();
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            throw new StreamhouseException(
                    ErrorCode.UNAUTHENTICATED,
                    url + " refused the token",
                    "The admin token is STREAMHOUSE_ADMIN_TOKEN if the server was started with one, else in admin.token in its data directory.");
        }
        InputStream body =
                status == HttpURLConnection.HTTP_OK ? connection.getInputStream() : connection.getErrorStream();
        if (body != null && String.valueOf(connection.getContentType()).startsWith("application/json")) {
            Answer answer = ResponseReader.read(body, sink);
            if (status == HttpURLConnection.HTTP_OK) {
                return answer;
            }
        }
        connection.disconnect();
        throw new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                url + " did not answer as Streamhouse does (HTTP " + status + ")",
                "Check the URL and its port.");
    }

    static StreamhouseException cancellation() {
        return new StreamhouseException(ErrorCode.QUERY_CANCELLED, "The statement was cancelled", "");
    }

    /** A small result, in memory. */
    List<Row> rows(String query) {
        Row.Collector collector = new Row.Collector();
        execute(query, collector);
        return collector.rows();
    }

    /** Asks the server to stop the running statement, if there is one, and stops waiting for it. */
    void cancel() {
        Request request = running;
        if (request == null) {
            return;
        }
        request.cancelled().set(true);
        HttpURLConnection connection = open("DELETE", "/v1/queries/" + request.id());
        connection.setConnectTimeout(CANCEL_MILLIS);
        connection.setReadTimeout(CANCEL_MILLIS);
        try {
            connection.getResponseCode();
        } catch (IOException e) {
            // Hanging up is then the only way left to tell the server.
            connection.disconnect();
        }
        // Closing waits for a read that is under way, and so for a server that may be stuck.
        Thread closer = new Thread(request.connection()::disconnect, "hang up");
        closer.setDaemon(true);
        closer.start();
    }

    private byte[] body(String statement) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (JsonGenerator json = ResponseReader.JSON.createGenerator(body)) {
            json.writeStartObject();
            json.writeStringField("query", statement);
            json.writeObjectFieldStart("settings");
            for (Map.Entry<String, String> setting : settings.entrySet()) {
                json.writeStringField(setting.getKey(), setting.getValue());
            }
            json.writeEndObject();
            json.writeEndObject();
        }
        return body.toByteArray();
    }

    private HttpURLConnection open(String method, String path) {
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(url + path).toURL().openConnection();
            connection.setRequestMethod(method);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setRequestProperty("Accept", "application/json");
            connection.setRequestProperty("Authorization", "Bearer " + token);
            return connection;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
