package io.streamhouse.server.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.Authorities;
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
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** One session with a server. One thread runs statements, and any other may cancel them. */
final class ServerClient {
    private static final int CONNECT_MILLIS = 10_000;
    private static final int CANCEL_MILLIS = 3_000;

    private static final int CHUNK_BYTES = 1 << 16;

    private final URI url;
    private final String token;
    private final String hintIfDown;
    private @Nullable SSLSocketFactory trust;
    private Map<String, String> settings = Map.of();
    private volatile @Nullable Request running;

    /** Writes a request's body. */
    interface Body {
        void write(OutputStream output) throws IOException;
    }

    /** Reads the response to a request that succeeded. */
    interface Reading<T> {
        T read(HttpURLConnection connection) throws IOException;
    }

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
        ServerClient other = new ServerClient(url, token, hintIfDown);
        other.trust = trust;
        return other;
    }

    /** Before the first request. */
    void trust(Authorities authorities) {
        trust = authorities.context().getSocketFactory();
    }

    Answer execute(String statement, RowSink sink) {
        return execute(statement, sink, null);
    }

    /** The events of a subscription go to {@code live}. */
    Answer execute(String statement, RowSink sink, @Nullable LiveOutput live) {
        Answer answer = postStatement("/v1/sql", statement, connection -> {
            if (live != null && String.valueOf(connection.getContentType()).startsWith("text/event-stream")) {
                return live.print(connection.getInputStream());
            }
            requireType(connection, "application/json");
            return ResponseReader.read(connection.getInputStream(), sink);
        });
        settings = Objects.requireNonNullElse(answer.settings(), settings);
        return answer;
    }

    /** Writes a query's result as Parquet, and gives the number of its rows. */
    long export(String query, OutputStream file) {
        return postStatement("/v1/export", query, connection -> {
            requireType(connection, "application/vnd.apache.parquet");
            InputStream input = connection.getInputStream();
            for (long left = connection.getContentLengthLong(); left > 0; ) {
                byte[] piece = input.readNBytes(CHUNK_BYTES);
                if (piece.length == 0) {
                    throw new java.io.EOFException();
                }
                left -= piece.length;
                try {
                    file.write(piece);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
            return connection.getHeaderFieldLong("X-Rows", 0);
        });
    }

    /** A small JSON answer, or empty if it does not come soon. It may be asked for while a request runs. */
    Optional<JsonNode> peek(String path) {
        HttpURLConnection connection = open("GET", path);
        connection.setReadTimeout(CANCEL_MILLIS);
        try (InputStream input = connection.getInputStream()) {
            return Optional.of(Json.MAPPER.readTree(input));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private <T> T postStatement(String path, String statement, Reading<T> reading) {
        byte[] body;
        try {
            body = body(statement);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return post(path, UUID.randomUUID().toString(), body.length, output -> output.write(body), reading);
    }

    /** Sends a body of that many bytes, or of any number for -1. */
    <T> T post(String path, String id, long length, Body body, Reading<T> reading) {
        Request request = new Request(id, open("POST", path), new AtomicBoolean());
        HttpURLConnection connection = request.connection();
        boolean connected = false;
        running = request;
        try {
            connection.setRequestProperty(
                    "Content-Type", path.startsWith("/v1/load") ? "application/octet-stream" : "application/json");
            connection.setRequestProperty("X-Query-Id", request.id());
            connection.setDoOutput(true);
            // Either mode also stops the JDK from silently sending a request twice.
            if (length < 0) {
                connection.setChunkedStreamingMode(CHUNK_BYTES);
            } else {
                connection.setFixedLengthStreamingMode(length);
            }
            OutputStream output = connection.getOutputStream();
            connected = true;
            body.write(output);
            // Not after a failure: closing would tell the server that a part of the body is all of it.
            output.close();
            requireSuccess(connection);
            return reading.read(connection);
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
                            e instanceof SSLException
                                    ? "Give the authority of its certificate with --ca-file, and use a host name that the certificate has."
                                    : hintIfDown,
                            e);
        } catch (UncheckedIOException e) {
            cancel();
            throw e;
        } finally {
            running = null;
        }
    }

    private void requireSuccess(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
            throw new StreamhouseException(
                    ErrorCode.UNAUTHENTICATED,
                    url + " refused the token",
                    "The admin token is STREAMHOUSE_ADMIN_TOKEN if the server was started with one, else in admin.token in its data directory.");
        }
        if (status == HttpURLConnection.HTTP_OK || status == HttpURLConnection.HTTP_NO_CONTENT) {
            return;
        }
        InputStream body = connection.getErrorStream();
        requireType(connection, "application/json");
        if (body != null) {
            ResponseReader.read(body, new Row.Collector());
        }
        throw notOurs(connection);
    }

    private void requireType(HttpURLConnection connection, String type) throws IOException {
        if (!String.valueOf(connection.getContentType()).startsWith(type)) {
            throw notOurs(connection);
        }
    }

    private StreamhouseException notOurs(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        connection.disconnect();
        return new StreamhouseException(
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
            if (trust != null && connection instanceof HttpsURLConnection secure) {
                secure.setSSLSocketFactory(trust);
            }
            connection.setRequestMethod(method);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setRequestProperty("Accept", "application/json, text/event-stream");
            connection.setRequestProperty("Authorization", "Bearer " + token);
            return connection;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
