package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.streamhouse.sandbox.RemoteWriteBody;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Speaks Prometheus's API, to Streamhouse or to a real Prometheus. {@code base} is what comes before {@code /api/v1}. */
public record PrometheusClient(URI base, String token) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public static PrometheusClient of(Streamhouse streamhouse, String table) {
        return new PrometheusClient(streamhouse.url().resolve("/v1/prometheus/" + table), streamhouse.token());
    }

    public void write(RemoteWriteBody body) {
        send(request("write")
                .header("Content-Type", "application/x-protobuf")
                .header("Content-Encoding", "snappy")
                .POST(HttpRequest.BodyPublishers.ofByteArray(body.bytes())));
    }

    /** The values of each series, by its labels. The route has its other parameters, as in {@code query?time=5}. */
    public Map<String, List<Double>> query(String route, String query) {
        JsonNode reply = send(request(route + "&query=" + URLEncoder.encode(query, UTF_8)));
        Map<String, List<Double>> series = new TreeMap<>();
        for (JsonNode each : reply.path("data").path("result")) {
            List<Double> values = new ArrayList<>();
            Iterable<JsonNode> points = each.has("value") ? List.of(each.path("value")) : each.path("values");
            points.forEach(
                    point -> values.add(Double.valueOf(point.path(1).asText().replace("Inf", "Infinity"))));
            series.put(JSON.convertValue(each.path("metric"), TreeMap.class).toString(), values);
        }
        return series;
    }

    /** Whether two answers differ by no more than rounding. */
    public static boolean agree(Map<String, List<Double>> one, Map<String, List<Double>> other) {
        return one.keySet().equals(other.keySet())
                && one.entrySet().stream()
                        .allMatch(series -> agree(series.getValue(), requireNonNull(other.get(series.getKey()))));
    }

    private static boolean agree(List<Double> one, List<Double> other) {
        return one.size() == other.size()
                && IntStream.range(0, one.size())
                        .allMatch(at -> one.get(at).equals(other.get(at))
                                || Math.abs(one.get(at) - other.get(at)) < 1e-9 * (1 + Math.abs(one.get(at))));
    }

    private HttpRequest.Builder request(String route) {
        return HttpRequest.newBuilder(URI.create(base + "/api/v1/" + route)).header("Authorization", "Bearer " + token);
    }

    private static JsonNode send(HttpRequest.Builder request) {
        HttpResponse<String> response = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        if (response.statusCode() >= 300) {
            throw new AssertionError(response.statusCode() + " " + response.body());
        }
        try {
            return JSON.readTree(response.body());
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
