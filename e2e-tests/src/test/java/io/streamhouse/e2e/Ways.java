package io.streamhouse.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteRequest;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each way to read a source's table {@code customer}, or the stream {@code desk.notes}, and to write to that stream. */
final class Ways {
    /** These serve the console and sign in to it, say whether the server is up, how far the asker's own load is, and end the asker's own query. The rest are listings. */
    static final Set<String> WITHOUT_ROWS = Set.of(
            "/",
            "/console/",
            "/v1/console/links",
            "/v1/console/sign-in",
            "/v1/health",
            "/v1/live",
            "/v1/loads/*",
            "/v1/queries/*",
            "/metrics",
            EngineClient.PATH + "EngineCatalog/schemas",
            EngineClient.PATH + "EngineCatalog/tables",
            EngineClient.PATH + "EngineCatalog/renewMoment");

    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final String CATALOG = EngineClient.PATH + "EngineCatalog/";

    interface Reader {
        Object read(Client.Login login, int rows) throws Exception;
    }

    /** {@code doors} are routes, and ports as in "+1". One that applies no policies must refuse whoever has one. */
    record Way(String name, Set<String> doors, boolean appliesPolicies, Reader reader) {
        String answer(Client.Login login, int values) {
            return outcome(() -> reader.read(login, login.user().equals("filtered") ? 1 : values == 0 ? 0 : 2));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final Replica shop;
    private final String table;
    private final String then;

    Ways(Replica shop) {
        this.shop = shop;
        table = shop.name + ".customer";
        then = "TIMESTAMPTZ '" + shop.sql("SELECT now()").rows().get(0).get(0) + "'";
    }

    /** The result, or all that the failure says. */
    static String outcome(Callable<?> attempt) {
        try {
            return String.valueOf(attempt.call());
        } catch (Exception | AssertionError e) {
            StringBuilder causes = new StringBuilder();
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                causes.append(cause instanceof StreamhouseException known ? known.code() + " " : "")
                        .append(cause)
                        .append('\n');
            }
            return causes.toString();
        }
    }

    List<Way> readers() {
        List<Way> ways = new ArrayList<>();
        for (String query : List.of(
                "FROM %s",
                "FROM \"%2$s\".\"customer$warm\"",
                "FROM %2$s.\"customer$cold\"",
                "FROM %2$s.\"customer$history\"",
                "FROM %2$s.\"customer$changes\"",
                "FROM %s AS OF %3$s",
                "FROM desk.notes",
                "FROM (SELECT range::INT AS id, %3$s AS seen FROM range(3)) v JOIN %1$s FOR SYSTEM_TIME AS OF v.seen c ON c.id = v.id")) {
            String text = query.formatted(table, shop.name, then);
            ways.add(applying(
                    text, (login, rows) -> shop.house.sqlAs(login.token(), text).rows(), "/v1/sql"));
        }
        ways.add(applying(
                "lookups",
                (login, rows) -> IntStream.of(1, 2)
                        .mapToObj(id -> shop.house
                                .sqlAs(login.token(), "FROM " + table + " WHERE id = " + id)
                                .rows())
                        .toList()));
        ways.add(applying("export", (login, rows) -> export(login), "/v1/export"));
        ways.add(applying("SUBSCRIBE", (login, rows) -> {
            try (Stream<String> lines = subscribe(login, "FROM " + table)) {
                return lines.filter(line -> line.contains("{")).findFirst();
            }
        }));
        addPromql(ways);
        String all = "SELECT * FROM $source.customer";
        for (String query : List.of(
                "%s.customer",
                "%s.['customer$cold']",
                "%s.['customer$history'] | project all = pack_all()",
                "desk.notes | summarize make_set(name), make_set(email)",
                "%s.customer | where id == 2 | union (%1$s.customer | where id == 1)")) {
            String body = Json.write(Map.of("query", query.formatted(shop.name)));
            ways.add(applying("KQL " + query, (login, rows) -> send(login, "/v1/kql", body), "/v1/kql"));
        }
        ways.add(applying("SUBSCRIBE KQL", (login, rows) -> {
            try (Stream<String> lines = subscribe(login, "KQL '" + table + " | sort by id'")) {
                return lines.filter(line -> line.contains("{")).findFirst();
            }
        }));
        ways.add(applying("KQL by psql", (login, rows) -> Client.PSQL.rows(shop, login, "KQL '$source.customer'")));
        ways.add(applying("psql", (login, rows) -> Client.PSQL.rows(shop, login, all), "+1"));
        ways.add(applying("Flight", (login, rows) -> Client.FLIGHT.rows(shop, login, all), "+2"));
        ways.add(applying("Trino", (login, rows) -> Client.TRINO.rows(shop, login, all)));
        ways.add(applying("Flink batch", (login, rows) -> Client.FLINK.rows(shop, login, all)));
        ways.add(applying(
                "an engine's splits",
                (login, rows) -> splits(login),
                CATALOG + "holdMoment",
                CATALOG + "releaseMoment",
                CATALOG + "describe",
                CATALOG + "plan",
                EngineClient.PATH + "rows"));
        ways.add(applying("a table's feed", (login, rows) -> feed(login, shop.name, "customer"), FeedClient.PATH));
        ways.add(applying("a stream's feed", (login, rows) -> feed(login, "desk", "notes")));
        ways.add(applying(
                "a view",
                (login, rows) -> derived(login, "MATERIALIZED VIEW", "SELECT name, email FROM " + table, rows)));
        ways.add(applying(
                "a derived stream",
                (login, rows) -> derived(login, "STREAM", "SELECT name, email FROM desk.notes", rows)));
        ways.add(new Way("Redis", Set.of("+5"), false, (login, rows) -> {
            try (RedisClient redis = RedisClient.of(RedisClient.port(shop.house), login.token())) {
                return redis.call("XRANGE desk.notes - +");
            }
        }));
        ways.add(new Way("Iceberg REST", Set.of("/iceberg/v1/"), false, (login, rows) -> {
            String answer = send(login, "/iceberg/v1/default/namespaces/" + shop.name + "/tables/customer", null);
            return answer.contains("metadata-location") ? files() : answer;
        }));
        return ways;
    }

    /** A matcher must not find a value that is hidden either. */
    private void addPromql(List<Way> ways) {
        String range = "last_over_time(id[1h])";
        String now = Long.toString(Instant.now().getEpochSecond() + 1);
        for (String request : List.of(
                "/api/v1/query?query=" + URLEncoder.encode(range, UTF_8),
                "/api/v1/query?tier=cold&query=" + URLEncoder.encode(range, UTF_8),
                "/api/v1/query_range?step=1&start=" + now + "&end=" + now + "&query=" + URLEncoder.encode(range, UTF_8),
                "/api/v1/series?match%5B%5D=id")) {
            ways.add(applying(
                    "PromQL " + request,
                    (login, rows) -> send(login, "/v1/prometheus/" + table + request, null),
                    "/v1/prometheus/*"));
        }
        ways.add(applying(
                "PromQL's label values",
                (login, rows) -> Stream.of("name", "email")
                        .map(label ->
                                send(login, "/v1/prometheus/" + table + "/api/v1/label/" + label + "/values", null))
                        .toList()));
        ways.add(applying(
                "PromQL's matchers",
                (login, rows) -> Stream.of(
                                "name=Shown", "name=Hidden", "email=one@example.com", "email=two@example.com")
                        .filter(label -> shop.house
                                        .sqlAs(
                                                login.token(),
                                                "PROMQL ON " + table + " $$count(last_over_time(id{"
                                                        + label.replace("=", "='") + "'}[1h]))$$")
                                        .rows()
                                        .size()
                                == 1)
                        .toList()));
        ways.add(applying("SUBSCRIBE PROMQL", (login, rows) -> {
            try (Stream<String> lines = subscribe(login, "PROMQL ON " + table + " '" + range + "'")) {
                return lines.filter(line -> line.contains("{")).findFirst();
            }
        }));
    }

    /** By route. */
    Map<String, Function<Client.Login, Object>> writers() {
        TableDescription notes =
                new EngineClient(endpoint(shop.house.token())).catalog().describe(Reading.latest("desk", "notes"));
        String batch = Json.write(
                new WriteRequest(new WriteTarget(notes.id(), notes.name(), notes.columns()), "w", 1, WriteBatch.of(1)));
        String framed =
                new String(ByteBuffer.allocate(4).putInt(batch.length()).array(), StandardCharsets.ISO_8859_1) + batch;
        return Map.of(
                "/v1/load",
                login -> send(login, "/v1/load?table=desk.notes&format=csv", "name,email\na,b\n"),
                "/v1/streams/*",
                login -> send(login, "/v1/streams/desk.notes", "{\"name\": \"a\"}"),
                WriteRequest.OPEN,
                login -> send(login, WriteRequest.OPEN, batch),
                WriteRequest.REACH,
                login -> send(login, WriteRequest.REACH, batch),
                WriteRequest.WRITE,
                login -> send(login, WriteRequest.WRITE, framed));
    }

    /** All that a user can list. */
    String listings(Client.Login login) {
        EngineCatalog engine = new EngineClient(endpoint(login.token())).catalog();
        List<Object> all = new ArrayList<>(List.of(
                send(login, "/metrics", null),
                send(login, "/iceberg/v1/default/namespaces/" + shop.name + "/tables", null)));
        for (String schema : engine.schemas()) {
            all.add(engine.tables(schema));
        }
        for (String name : engine.tables("sys")) {
            all.add(shop.house.sqlAs(login.token(), "FROM sys." + name).rows());
        }
        all.add(Client.PSQL.rows(shop, login, "SELECT table_name, column_name FROM information_schema.columns"));
        return all.toString();
    }

    Stream<String> subscribe(Client.Login login, String query) {
        return call(
                login,
                "/v1/sql",
                Json.write(Map.of("query", "SUBSCRIBE " + query + " EVERY '100ms'")),
                HttpResponse.BodyHandlers.ofLines());
    }

    /** Without a body, a GET. */
    String send(Client.Login login, String path, String body) {
        return call(login, path, body, HttpResponse.BodyHandlers.ofString());
    }

    private <T> T call(Client.Login login, String path, String body, HttpResponse.BodyHandler<T> handler) {
        HttpRequest.Builder request = shop.house.authorized(path).setHeader("Authorization", "Bearer " + login.token());
        return HTTP.sendAsync(
                        (body == null
                                        ? request
                                        : request.POST(
                                                HttpRequest.BodyPublishers.ofString(body, StandardCharsets.ISO_8859_1)))
                                .build(),
                        handler)
                .join()
                .body();
    }

    private static Way applying(String name, Reader reader, String... doors) {
        return new Way(name, Set.of(doors), true, reader);
    }

    private String export(Client.Login login) throws Exception {
        try (TemporaryDirectory folder = new TemporaryDirectory("export")) {
            Path file = call(
                    login,
                    "/v1/export",
                    Json.write(Map.of("query", "FROM " + table)),
                    HttpResponse.BodyHandlers.ofFile(folder.path().resolve("rows")));
            String text = Files.readString(file, StandardCharsets.ISO_8859_1);
            return text.startsWith("PAR1") ? parquet(file.toString()) : text;
        }
    }

    /** What the table's lake files hold. */
    private String files() throws SQLException {
        return parquet(
                shop.system("tables", "customer", "warm_location").get(0).replace("file:", "") + "/data/**/*.parquet");
    }

    private static String parquet(String files) throws SQLException {
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                PreparedStatement query = duck.prepareStatement(
                        "SELECT list(stored)::TEXT FROM read_parquet(?, union_by_name = true) stored")) {
            query.setString(1, files);
            ResultSet rows = query.executeQuery();
            rows.next();
            return rows.getString(1);
        }
    }

    /** A client may ask for any split, whatever the plan has. */
    private String splits(Client.Login login) throws Exception {
        EngineClient client = new EngineClient(endpoint(login.token()));
        String moment = client.catalog().holdMoment();
        try {
            ScanRequest request = new ScanRequest(
                    Reading.latest(shop.name, "customer").at(moment), List.of("name", "email"), List.of(), null);
            ScanPlan plan = client.catalog().plan(request);
            return (plan.files().isEmpty() ? "" : files())
                    + Stream.of(false, true)
                            .map(tailOnly -> outcome(() -> {
                                List<String> rows = new ArrayList<>();
                                try (RowFrames.Reader reader =
                                        client.rows(new RowSplit(request, tailOnly), plan.columns())) {
                                    for (Object[] row = reader.next(); row != null; row = reader.next()) {
                                        rows.add(Arrays.toString(row));
                                    }
                                }
                                return rows;
                            }))
                            .toList();
        } finally {
            client.catalog().releaseMoment(moment);
        }
    }

    private List<String> feed(Client.Login login, String schema, String name) {
        TableDescription described =
                new EngineClient(endpoint(shop.house.token())).catalog().describe(Reading.latest(schema, name));
        return new FeedClient(endpoint(login.token()))
                        .read(new FeedRequest(described.name(), described.columns(), FeedPosition.snapshot(), 0))
                        .changes()
                        .stream()
                        .map(change -> Arrays.toString(change.row()))
                        .toList();
    }

    /** What is stored, which the administrator reads as it is. */
    private Object derived(Client.Login login, String kind, String query, int rows) {
        shop.house.sqlAs(login.token(), "CREATE " + kind + " desk.derived AS " + query);
        try {
            Await.until(
                    "it has its rows",
                    () -> shop.sql("SELECT count(*) FROM desk.derived").number() >= rows);
            return shop.sql("FROM desk.derived").rows();
        } finally {
            shop.house.sqlAs(login.token(), "DROP " + kind + " desk.derived");
        }
    }

    private CatalogEndpoint endpoint(String token) {
        return new CatalogEndpoint(shop.house.url(), token);
    }
}
