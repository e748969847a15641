package io.streamhouse.e2e;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;

/**
 * Sends statements to one server over HTTP. A request fails with {@link Refusal} if the server refuses it, and with
 * {@link UncheckedIOException} if the server is away or takes longer than the limit.
 */
public record SqlClient(URI url, String token, Duration limit) {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public Reply sql(String statement) {
        return sql(statement, Map.of());
    }

    public Reply sql(String statement, Map<String, String> settings) {
        try {
            byte[] body = JSON.writeValueAsBytes(Map.of("query", statement, "settings", settings));
            HttpResponse<String> response = send(HttpRequest.newBuilder(url.resolve("/v1/sql"))
                    .header("Authorization", "Bearer " + token)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofByteArray(body)));
            JsonNode json = JSON.readTree(response.body());
            if (response.statusCode() != 200 || json.has("error")) {
                throw new Refusal(response.statusCode(), json.path("error"));
            }
            return new Reply(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public HttpResponse<String> send(HttpRequest.Builder request) {
        try {
            return HTTP.send(request.timeout(limit).build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    @Override
    public String toString() {
        return url.toString();
    }
}
