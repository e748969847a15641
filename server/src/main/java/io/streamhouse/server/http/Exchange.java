package io.streamhouse.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.sql.Cancellation;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** One authenticated request and its response, for one thread. A route that sends nothing answers 204. */
public final class Exchange {
    static final String JSON = "application/json";

    private static final int MAX_BODY_BYTES = 8 << 20;
    private static final int MAX_FORM_BYTES = 16 << 10;

    private final Request request;
    private final Response response;
    private final Supplier<Principal> principal;
    private final String rest;
    private final Cancellation cancellation = new Cancellation();
    private byte @Nullable [] body;
    private @Nullable ClientWatch watch;

    Exchange(Request request, Response response, Supplier<Principal> principal, String rest) {
        this.request = request;
        this.response = response;
        this.principal = principal;
        this.rest = rest;
    }

    /** Below a mount, this is what checks the token. */
    public Principal principal() {
        return principal.get();
    }

    public String method() {
        return request.getMethod();
    }

    /** What the {@code *} of the route's path matched. Below a mount it is not decoded. */
    public String rest() {
        return rest;
    }

    /** From the query string. */
    public @Nullable String parameter(String name) {
        return Request.extractQueryParameters(request).getValue(name);
    }

    Map<String, List<String>> parameters() {
        Map<String, List<String>> parameters = new HashMap<>();
        Request.extractQueryParameters(request).forEach(field -> parameters.put(field.getName(), field.getValues()));
        return parameters;
    }

    /** The body, of any size. Read it to its end before {@link #whenClientLeaves}. */
    public InputStream stream() {
        body = new byte[0];
        return Content.Source.asInputStream(request);
    }

    public @Nullable String header(String name) {
        return request.getHeaders().get(name);
    }

    /** The body, which must be JSON of that shape. */
    public <T> T read(Class<T> type) throws IOException {
        T value;
        try {
            value = Json.MAPPER
                    .readerFor(type)
                    .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readValue(body());
        } catch (JsonProcessingException | java.io.CharConversionException e) {
            // Jackson's message quotes the body, which may hold a password.
            value = null;
        }
        if (value == null) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The request's body is not the JSON that this route takes",
                    "Send one JSON object in UTF-8, such as {\"query\": \"SELECT 1\"} for a statement.");
        }
        return value;
    }

    /** The body, as the fields of an HTML form. Anyone may send one, so it must be short. */
    public Map<String, String> form() throws IOException {
        body(MAX_FORM_BYTES);
        Map<String, String> fields = new HashMap<>();
        readForm(fields::put);
        return fields;
    }

    /** The values of each field of the body's form, and then of the query string. */
    public Map<String, List<String>> fields() throws IOException {
        Map<String, List<String>> fields = new HashMap<>();
        BiConsumer<String, String> add = (name, value) ->
                fields.computeIfAbsent(name, any -> new ArrayList<>()).add(value);
        readForm(add);
        parameters().forEach((name, values) -> values.forEach(value -> add.accept(name, value)));
        return fields;
    }

    private void readForm(BiConsumer<String, String> field) throws IOException {
        try {
            String text = new String(body(), UTF_8);
            UrlEncoded.decodeUtf8To(text, 0, text.length(), field);
        } catch (IllegalArgumentException e) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The request's body is not a form",
                    "Send application/x-www-form-urlencoded.");
        }
    }

    /** A signal that is cancelled if the client goes away before it has its answer. */
    public Cancellation whenClientLeaves() throws IOException {
        if (watch == null) {
            body();
            watch = new ClientWatch(request, cancellation);
            watch.start();
        }
        return cancellation;
    }

    /** From now on a cancellation also ends a write that the client does not take. */
    void hangUpIfCancelled() {
        if (watch != null) {
            watch.hangUpIfCancelled();
        }
    }

    /** Answers 200 with the value as JSON. */
    public void send(Object value) throws IOException {
        send(JSON, Json.write(value));
    }

    /** Answers with any status, and text that is JSON already. */
    public void sendJson(int status, String json) throws IOException {
        response.setStatus(status);
        if (!request.consumeAvailable()) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        send(JSON, json);
    }

    /** Answers 200 with text. */
    public void send(String contentType, String text) throws IOException {
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType);
        write(ByteBuffer.wrap(text.getBytes(UTF_8)), true);
    }

    /** Answers 200 with bytes as they are written, unbuffered. Closing the stream ends the response. */
    public OutputStream output(String contentType) {
        setHeader("Content-Type", contentType);
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                Exchange.this.write(ByteBuffer.wrap(bytes, offset, length), false);
            }

            @Override
            public void close() throws IOException {
                Exchange.this.write(ByteBuffer.allocate(0), true);
            }
        };
    }

    public void setHeader(String name, String value) {
        response.getHeaders().put(name, value);
    }

    /** Blocks until the client has room for the bytes. The first write sends the status. */
    void write(ByteBuffer bytes, boolean last) throws IOException {
        if (last && watch != null) {
            // The client may send its next request as soon as it has these bytes.
            watch.stop();
        }
        Content.Sink.write(response, last, bytes);
    }

    void finish() {
        if (watch != null) {
            watch.stop();
            watch.afterResponse();
        }
    }

    /** The whole body, which may be 8 MiB. */
    public byte[] body() throws IOException {
        return body(MAX_BODY_BYTES);
    }

    private byte[] body(int most) throws IOException {
        if (body == null) {
            byte[] read = request.getLength() > most
                    ? null
                    : Content.Source.asInputStream(request).readNBytes(most + 1);
            if (read == null || read.length > most) {
                throw new StreamhouseException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "The request's body is larger than "
                                + (most < 1 << 20 ? (most >> 10) + " KiB" : (most >> 20) + " MiB"),
                        "Send less in each request.");
            }
            body = read;
        }
        return body;
    }
}
