package io.streamhouse.server.prometheus;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.LoadRoutes;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.MetricQueries;
import io.streamhouse.sql.promql.Query;
import io.streamhouse.sql.promql.Times;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Selection;
import io.streamhouse.sql.write.TableLoader;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code /v1/prometheus/NAME/api/v1/...}: the part of Prometheus's API that Grafana uses, and remote write. */
public final class PrometheusRoutes {
    private static final Pattern PATH = Pattern.compile("(.+?)/api/v1/(?:label/(.+)/values|(\\w+))", Pattern.DOTALL);
    private static final Pattern ESCAPED = Pattern.compile("__|_(\\p{XDigit}{1,5})_");

    private interface Work {
        void on(MetricQueries.Reading reading, Replies replies) throws IOException;
    }

    private final Exchange exchange;
    private final MetricQueries queries;
    private final TableReference table;
    private final Parameters parameters;

    private PrometheusRoutes(Exchange exchange, MetricQueries queries, TableReference table) throws IOException {
        this.exchange = exchange;
        this.queries = queries;
        this.table = table;
        parameters = new Parameters(exchange.fields());
    }

    public static void add(HttpServer http, ReadCatalog catalog, MetricQueries queries, TableLoader tables) {
        RemoteWrite writes = new RemoteWrite(catalog, tables);
        for (String method : List.of("GET", "POST")) {
            http.route(method, "/v1/prometheus/*", exchange -> {
                try {
                    Matcher path = PATH.matcher(exchange.rest());
                    if (!path.matches()) {
                        throw noRoute();
                    }
                    TableReference table = LoadRoutes.table(path.group(1));
                    if ("write".equals(path.group(3)) && method.equals("POST")) {
                        write(exchange, writes, table);
                    } else if (path.group(2) == null) {
                        new PrometheusRoutes(exchange, queries, table).answer(path.group(3));
                    } else {
                        new PrometheusRoutes(exchange, queries, table).values(unescaped(path.group(2)));
                    }
                } catch (StreamhouseException e) {
                    Replies.refuse(exchange, e);
                }
            });
        }
    }

    private static StreamhouseException noRoute() {
        return new StreamhouseException(
                ErrorCode.NOT_FOUND,
                "There is nothing at this path",
                "Below /v1/prometheus/TABLE/api/v1 are query, query_range, series, labels and label/NAME/values, and for POST, write.");
    }

    private static void write(Exchange exchange, RemoteWrite writes, TableReference table) throws IOException {
        String type = Objects.requireNonNullElse(exchange.header("Content-Type"), "");
        String encoding = Objects.requireNonNullElse(exchange.header("Content-Encoding"), "snappy");
        if ((type.contains("proto=") && !type.contains("prometheus.WriteRequest"))
                || !encoding.equalsIgnoreCase("snappy")) {
            // A sender of version 2 takes this status as the sign to use version 1.
            Replies.refuse(
                    exchange,
                    415,
                    "bad_data",
                    new StreamhouseException(
                            ErrorCode.NOT_SUPPORTED,
                            "Only version 1 of remote write is supported, compressed with Snappy",
                            "Set protobuf_message: prometheus.WriteRequest."));
            return;
        }

        writes.write(Session.of(exchange.principal()), table, exchange.body());
    }

    /** Clients write a name that is not a plain word as {@code U__}, and then each odd character's number between underscores. */
    private static String unescaped(String name) {
        return name.startsWith("U__")
                ? ESCAPED.matcher(name.substring(3))
                        .replaceAll(found -> found.group(1) == null
                                ? "_"
                                : Matcher.quoteReplacement(Character.toString(Integer.parseInt(found.group(1), 16))))
                : name;
    }

    private void answer(String route) throws IOException {
        switch (route) {
            case "query" -> query(Times.instant(parameters.time("time").orElseGet(System::currentTimeMillis)));
            case "query_range" ->
                query(Times.range(
                        parameters.time("start").orElseThrow(() -> Parameters.missing("start")),
                        parameters.time("end").orElseThrow(() -> Parameters.missing("end")),
                        parameters.duration("step").orElseThrow(() -> Parameters.missing("step"))));
            case "series" -> {
                if (parameters.text("match[]").isEmpty()) {
                    throw Parameters.missing("match[]");
                }
                list("series", false, series -> series);
            }
            case "labels" ->
                list(
                        "labels",
                        false,
                        series -> sorted(series.stream().flatMap(each -> each.toMap().keySet().stream())));
            // Grafana asks for these, and neither is kept.
            case "metadata" -> exchange.send(Map.of("status", "success", "data", Map.of()));
            case "query_exemplars" -> exchange.send(Map.of("status", "success", "data", List.of()));
            default -> throw noRoute();
        }
    }

    private void values(String label) throws IOException {
        list(
                "values of " + label,
                label.equals(Labels.NAME),
                series -> sorted(series.stream().map(each -> each.get(label))));
    }

    private static List<String> sorted(Stream<String> texts) {
        return texts.filter(text -> !text.isEmpty()).distinct().sorted().toList();
    }

    private void list(String what, boolean namesSuffice, Function<SortedSet<Labels>, Collection<?>> items)
            throws IOException {
        List<Selection> selections = parameters.selections();
        read(what, (reading, replies) -> {
            Collection<?> found = items.apply(reading.table().series(selections, namesSuffice));
            describe(reading);
            replies.list(found);
        });
    }

    private void query(Times times) throws IOException {
        String text = parameters.text("query").orElseThrow(() -> Parameters.missing("query"));
        long lookback = parameters
                .duration("lookback_delta")
                .filter(millis -> millis > 0)
                .orElse(Query.USUAL_LOOKBACK_MILLIS);
        read(text, (reading, replies) -> {
            Query.Outcome outcome = reading.evaluate(new Query(text, times, lookback));
            describe(reading);
            replies.outcome(outcome, times.start());
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Completing the timer ends it.
    private void read(String text, Work work) throws IOException {
        Replies replies = new Replies(exchange, parameters.limit());
        Cancellation cancellation = exchange.whenClientLeaves();
        CompletableFuture<Boolean> late = new CompletableFuture<>();
        parameters
                .duration("timeout")
                .filter(millis -> millis > 0)
                .ifPresent(millis -> late.completeOnTimeout(true, millis, TimeUnit.MILLISECONDS));
        late.thenAccept(isLate -> {
            if (isLate) {
                cancellation.cancel(new StreamhouseException(
                        ErrorCode.QUERY_TIMEOUT,
                        "The query did not finish within its timeout",
                        "Select less, or give it longer."));
            }
        });
        try (MetricQueries.Reading reading =
                queries.open(parameters.session(exchange.principal()), table, text, cancellation)) {
            work.on(reading, replies);
        } finally {
            late.complete(false);
        }
    }

    private void describe(MetricQueries.Reading reading) {
        Optional.ofNullable(reading.tier()).ifPresent(tier -> exchange.setHeader("X-Tier", tier.sql()));
        Optional.ofNullable(reading.asOf()).ifPresent(time -> exchange.setHeader("X-As-Of", time.toString()));
    }
}
