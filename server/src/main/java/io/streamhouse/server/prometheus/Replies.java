package io.streamhouse.server.prometheus;

import com.fasterxml.jackson.core.JsonGenerator;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.sql.promql.Query;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Samples;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Writes answers and errors in Prometheus's shapes. */
record Replies(Exchange exchange, long limit) {
    private static final int BUFFER_BYTES = 64 << 10;

    private interface Data {
        void write(JsonGenerator json) throws IOException;
    }

    /** Names, values or label sets. */
    void list(Collection<?> items) throws IOException {
        success(List.of(), items.size(), json -> {
            json.writeStartArray();
            for (Object item : items.stream().limit(limit).toList()) {
                json.writeObject(item instanceof Labels labels ? labels.toMap() : item);
            }
            json.writeEndArray();
        });
    }

    void outcome(Query.Outcome outcome, long time) throws IOException {
        success(outcome.warnings(), outcome.series().size(), json -> {
            json.writeStartObject();
            json.writeStringField("resultType", outcome.shape().name().toLowerCase(Locale.ROOT));
            json.writeFieldName("result");
            switch (outcome.shape()) {
                case STRING -> point(json, time, outcome.text());
                case SCALAR -> point(json, outcome.series().get(0), 0);
                case VECTOR, MATRIX -> series(json, outcome);
            }
            json.writeEndObject();
        });
    }

    private void series(JsonGenerator json, Query.Outcome outcome) throws IOException {
        json.writeStartArray();
        for (Samples samples : outcome.series().stream().limit(limit).toList()) {
            json.writeStartObject();
            json.writeObjectField("metric", samples.labels().toMap());
            if (outcome.shape() == Query.Shape.VECTOR) {
                json.writeFieldName("value");
                point(json, samples, 0);
            } else {
                json.writeArrayFieldStart("values");
                for (int at = 0; at < samples.size(); at++) {
                    point(json, samples, at);
                }
                json.writeEndArray();
            }
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static void point(JsonGenerator json, Samples samples, int at) throws IOException {
        point(json, samples.times()[at], Numbers.format(samples.values()[at]));
    }

    private static void point(JsonGenerator json, long millis, String value) throws IOException {
        json.writeStartArray();
        json.writeNumber(
                millis % 1000 == 0
                        ? Long.toString(millis / 1000)
                        : BigDecimal.valueOf(millis, 3).toPlainString());
        json.writeString(value);
        json.writeEndArray();
    }

    private void success(List<String> warnings, int items, Data data) throws IOException {
        JsonGenerator json = Json.MAPPER
                .createGenerator(new BufferedOutputStream(exchange.output("application/json"), BUFFER_BYTES))
                .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);
        json.writeStartObject();
        json.writeStringField("status", "success");
        json.writeFieldName("data");
        data.write(json);
        if (!warnings.isEmpty() || items > limit) {
            json.writeObjectField(
                    "warnings",
                    Stream.concat(
                                    warnings.stream(),
                                    Stream.of("The result is cut short by limit")
                                            .filter(any -> items > limit))
                            .toList());
        }
        json.writeEndObject();
        // Not on a failure, when closing would make half an answer look whole.
        json.close();
    }

    /** Prometheus's clients read the body only of a 400 or a 422, and a sender tries again only after a 5xx. */
    static void refuse(Exchange exchange, StreamhouseException failure) throws IOException {
        int status =
                switch (failure.code()) {
                    case QUERY_FAILED, MEMORY_LIMIT_EXCEEDED, INVALID_VALUE, TABLE_REFUSED -> 422;
                    case QUERY_TIMEOUT -> 503;
                    case QUERY_CANCELLED -> 499;
                    default -> failure.code().httpStatus();
                };
        String type =
                switch (status) {
                    case 404 -> "not_found";
                    case 403 -> "forbidden";
                    case 422 -> "execution";
                    case 499 -> "canceled";
                    case 500 -> "internal";
                    case 429, 503 -> failure.code() == ErrorCode.QUERY_TIMEOUT ? "timeout" : "unavailable";
                    default -> "bad_data";
                };
        refuse(exchange, status, type, failure);
    }

    static void refuse(Exchange exchange, int status, String type, StreamhouseException failure) throws IOException {
        exchange.sendJson(
                status,
                Json.write(Json.MAPPER
                        .createObjectNode()
                        .put("status", "error")
                        .put("errorType", type)
                        .put("error", StreamhouseException.describe(failure))
                        .put("code", failure.code().name())));
    }
}
