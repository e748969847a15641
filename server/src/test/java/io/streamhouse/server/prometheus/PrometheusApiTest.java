package io.streamhouse.server.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.sandbox.RemoteWriteBody;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.tables.Workbench;
import io.streamhouse.sql.SqlLimits;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The routes and the statement, on the real catalog and query engine. */
class PrometheusApiTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static Workbench bench;
    private static HttpServer http;

    @BeforeAll
    static void start(@TempDir Path directory) {
        bench = new Workbench(directory, SqlLimits.DEFAULT.withSamples(5_000));
        http = new HttpServer(
                0,
                () -> true,
                token -> Optional.of(new Principal("admin", "default")).filter(any -> token.equals("key")));
        http.serve(bench.sql);
        PrometheusRoutes.add(http, bench.catalog.reads(), bench.sql.metrics(), bench.loader());
        http.start();
        assertThat(write(
                        "m",
                        new RemoteWriteBody()
                                .add(
                                        List.of("__name__", "up", "job", "api", "zone", ""),
                                        0,
                                        1_500,
                                        1,
                                        Double.NaN,
                                        RemoteWriteBody.STALE)
                                .add(List.of("job", "db", "__name__", "up", "a.b", "c"), 0, 1_500, 1e21, 1e-7)
                                .add(List.of("__name__", "late", "job", "old"), 900_000, 0, 1, 2)
                                .bytes()))
                .isEqualTo("204 ");
    }

    @AfterAll
    static void stop() throws SQLException {
        http.close();
        bench.close();
    }

    private static HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + http.port() + path))
                .header("Authorization", "Bearer key");
    }

    private static HttpRequest.Builder api(String table, String route) {
        return request("/v1/prometheus/" + table + "/api/v1/" + route);
    }

    private static String send(HttpRequest.Builder request) {
        HttpResponse<String> response = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return response.statusCode() + " " + response.body().replace('"', '\'');
    }

    private static String write(String table, byte[] body) {
        return send(api(table, "write").POST(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    private static String query(String table, String route, String query) {
        return send(api(table, route)
                .POST(HttpRequest.BodyPublishers.ofString("query=" + URLEncoder.encode(query, UTF_8))));
    }

    private static String success(String data) {
        return "200 {'status':'success','data':" + data + "}";
    }

    @Test
    void answersHavePrometheusShapes() {
        assertThat(query("m", "query?time=1970-01-01T01:00:02.5%2B01:00", "up"))
                .isEqualTo(success(
                        "{'resultType':'vector','result':[{'metric':{'__name__':'up','a.b':'c','job':'db'},'value':[2.500,'1e-07']},"
                                + "{'metric':{'__name__':'up','job':'api'},'value':[2.500,'NaN']}]}"));
        assertThat(query("metrics.m", "query_range?start=0&end=3&step=1s500ms", "count(up)"))
                .isEqualTo(success(
                        "{'resultType':'matrix','result':[{'metric':{},'values':[[0,'2'],[1.500,'2'],[3,'1']]}]}"));
        assertThat(send(api("m", "query?time=-1&query=-1/0")))
                .isEqualTo(success("{'resultType':'scalar','result':[-1,'-Inf']}"));
        assertThat(query("m", "query?time=1", "'a'")).isEqualTo(success("{'resultType':'string','result':[1,'a']}"));
        assertThat(query("m", "query?time=0&limit=1", "up"))
                .contains("'1e+21'", "'warnings'")
                .doesNotContain("api");
        assertThat(send(api("m", "series?match%5B%5D=late&match%5B%5D=%7Bjob=~'a.i'%7D")))
                .isEqualTo(success("[{'__name__':'late','job':'old'},{'__name__':'up','job':'api'}]"));
        assertThat(send(api("m", "labels"))).isEqualTo(success("['__name__','a.b','job']"));
        assertThat(send(api("m", "label/__name__/values?start=900&end=900"))).isEqualTo(success("['late']"));
        assertThat(send(api("m", "label/job/values?match%5B%5D=up"))).isEqualTo(success("['api','db']"));
        assertThat(send(api("m", "label/U__a_2e_b/values"))).isEqualTo(success("['c']"));
    }

    @Test
    void errorsHavePrometheusShapes() {
        assertThat(query("m", "query", "up +"))
                .startsWith("400 {'status':'error','errorType':'bad_data','error':'Syntax error at line 1, column 5");
        assertThat(query("m", "query?time=0", "up + on () up"))
                .startsWith("422 {'status':'error','errorType':'execution'");
        assertThat(query("none", "query", "up")).startsWith("404 {'status':'error','errorType':'not_found'");
        for (String route : List.of(
                "query?time=soon",
                "query?limit=-1",
                "query?tier=tepid",
                "query_range?start=0&end=1",
                "query_range?start=1&end=0&step=1",
                "query_range?start=0&end=1&step=0",
                "query_range?start=0&end=1e9&step=1",
                "series",
                "series?match%5B%5D=up%2B1")) {
            assertThat(query("m", route, "up")).as(route).startsWith("400 {'status':'error','errorType':'bad_data'");
        }
    }

    @Test
    void theTokenMayBeAPasswordHereAlone() {
        UnaryOperator<String> basic = login -> "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
        assertThat(send(api("m", "labels").setHeader("Authorization", basic.apply("ann:key"))))
                .startsWith("200");
        for (String wrong : List.of(basic.apply("key:other"), basic.apply("key"), "Basic !")) {
            assertThat(send(api("m", "labels").setHeader("Authorization", wrong)))
                    .startsWith("401");
        }
        assertThat(send(request("/v1/sql").setHeader("Authorization", basic.apply("ann:key"))))
                .startsWith("401");
    }

    @Test
    void sqlReadsTheSameRows() {
        assertThat(bench.run("FROM metrics.m WHERE labels->>'job' <> 'db' ORDER BY name, time"))
                .isEqualTo(
                        "late, {\"job\":\"old\"}, 1970-01-01T00:15:00Z, 2.0; up, {\"job\":\"api\"}, 1970-01-01T00:00:00Z, 1.0; "
                                + "up, {\"job\":\"api\"}, 1970-01-01T00:00:01.5Z, NaN; up, {\"job\":\"api\"}, 1970-01-01T00:00:03Z, null");
        assertThat(bench.run("PROMQL ON m 'late[1m] @ 900'"))
                .isEqualTo("late, {\"job\":\"old\"}, 2.0, 1970-01-01T00:15:00Z");
        assertThat(bench.run("FROM sys.metrics_tables WHERE table_name = 'm'"))
                .isEqualTo("metrics, m, time, value, name, null, labels");
    }

    @Test
    void aBadWriteLosesNothingElse() {
        RemoteWriteBody good = new RemoteWriteBody().add(List.of("__name__", "x"), 0, 0, 1);
        assertThat(write("w", good.message())).startsWith("400").contains("not a remote write");
        assertThat(write("w", RemoteWriteBody.packed(Arrays.copyOf(good.message(), 20))))
                .contains("cut short");
        assertThat(write("w", new byte[] {-1, -1, -1, 127})).startsWith("413");
        assertThat(write(
                        "w",
                        new RemoteWriteBody()
                                .add(List.of("a", "1", "a", "2"), 0, 0, 1)
                                .bytes()))
                .contains("label a twice");
        assertThat(write(
                        "w",
                        new RemoteWriteBody()
                                .add(List.of("a", "1"), Long.MAX_VALUE, 0, 1)
                                .bytes()))
                .contains("not in milliseconds");
        assertThat(write(
                        "w",
                        new RemoteWriteBody()
                                .add(List.of("a", "1".repeat(16_000)), 0, 1, new double[20_000])
                                .bytes()))
                .startsWith("413");
        assertThat(send(api("w", "write")
                        .header("Content-Type", "application/x-protobuf;proto=io.prometheus.write.v2.Request")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(good.bytes()))))
                .startsWith("415");
        assertThat(bench.failure("FROM metrics.w")).startsWith("TABLE_NOT_FOUND");

        assertThat(write("w", good.addHistogram(List.of("__name__", "h")).bytes()))
                .startsWith("400")
                .contains("Native histograms are not supported");
        write("w", good.bytes());
        assertThat(bench.run("SELECT name, value FROM metrics.w")).isEqualTo("x, 1.0");
    }

    @Test
    void anyTableCanBeDeclaredOne() {
        bench.run("""
                CREATE TABLE weather (day DATE, "it's" TEXT, sensor INT, celsius DECIMAL(4,1), wet BOOLEAN);
                INSERT INTO weather VALUES ('1970-01-02', NULL, 7, 2.5, true), ('1970-01-01', '', 7, 1.5, NULL), ('infinity', '', 7, 0, false)""");
        assertThat(bench.failure("PROMQL ON app.weather 'celsius'")).contains("app.weather is not a metrics table");
        assertThat(bench.failure("ALTER TABLE weather SET (metric_time = 'day')"))
                .contains("needs metric_time and metric_value");
        assertThat(bench.failure("ALTER TABLE weather SET (metric_time = 'sensor', metric_value = 'wet')"))
                .contains("no column of dates or timestamps");
        bench.run(
                "ALTER TABLE weather SET (metric_time = 'DAY', metric_value = 'celsius, wet', metric_labels = 'it''s, sensor')");
        assertThat(
                        bench.run(
                                "PROMQL ON app.weather $$sum_over_time(celsius{sensor='7', `it's`=''}[2d] @ 86400) + wet @ 86400$$"))
                .isEqualTo(", {\"sensor\":\"7\"}, 5.0");
        assertThat(bench.run("PROMQL ON app.weather 'other'")).isEmpty();
        assertThat(write("app.weather", new RemoteWriteBody().bytes())).contains("Remote write cannot fill");

        bench.run("INSERT INTO weather VALUES ('1970-01-02', '', 7, 3, true)");
        assertThat(bench.run("PROMQL ON app.weather 'wet @ 86400'")).isEqualTo("wet, {\"sensor\":\"7\"}, 1.0");
        assertThat(bench.failure("PROMQL ON app.weather 'celsius @ 86400'"))
                .contains("has two values at 1970-01-02T00:00:00Z");
        bench.run("ALTER TABLE weather DROP COLUMN sensor");
        assertThat(bench.failure("PROMQL ON app.weather 'wet'")).contains("metric_labels names sensor");
    }

    @Test
    void aStreamCanBeOneUntilThatIsUndone() {
        bench.run(
                "CREATE STREAM pulse (t TIMESTAMPTZ, v INT) WITH (metric_time = 't', metric_value = 'v'); INSERT INTO pulse VALUES (now(), 4)");
        assertThat(bench.run("PROMQL ON app.pulse 'v'")).isEqualTo("v, {}, 4.0");
        bench.run("ALTER STREAM pulse SET (metric_time = 'default', metric_value = 'default')");
        assertThat(bench.failure("PROMQL ON app.pulse 'v'")).contains("is not a metrics table");
    }

    /** The table has more samples of one metric than a query may hold, so a query passes only if the scan leaves some out. */
    @Test
    void filtersReachTheScanAndSamplesAreLimited() {
        bench.run("""
                CREATE TABLE big WITH (metric_time = 't', metric_value = 'v', metric_name = 'n', metric_label_set = 'l') AS
                SELECT 'm' || range % 2 AS n, '{"host": "h' || range % 3 || '"}' AS l, to_timestamp(range) AS t, 1 AS v FROM range(12000)""");
        assertThat(bench.failure("PROMQL ON app.big 'count_over_time(m0[1d] @ 12000)'"))
                .startsWith("MEMORY_LIMIT_EXCEEDED: The query would hold more than 5000");
        for (String selector :
                List.of("m0{host='h1'}[1d]", "m0{host=~'.1'}[1d]", "m0{host!~'h0|h2'}[1d]", "m0[4001s]")) {
            assertThat(bench.run("PROMQL ON app.big $$sum(count_over_time(" + selector + " @ 12000))$$"))
                    .as(selector)
                    .isEqualTo(", {}, 2000.0");
        }
    }

    @Test
    void theScanLeavesOutNoSeriesThatMatches() {
        List<String> texts =
                List.of("", "a", "ab", "A", "1", "a'b", "a\"b", "\\", "a\nb", "é", "😀", "a\0", "a/~", "%");
        List<String> regexes = List.of(
                ".*",
                ".+",
                "a.b",
                "a|1|",
                "[^a]",
                "(?i)a",
                "\\d",
                "\\w+",
                "a{1}.?",
                "\\\\",
                ".",
                "^a$",
                "[[:alpha:]]*",
                "(a|é)?");
        RemoteWriteBody body = new RemoteWriteBody();
        IntStream.range(0, texts.size())
                .forEach(at -> body.add(List.of("__name__", "m", "x/~.", texts.get(at)), 0, 0, 1 << at));
        write("odd", body.bytes());
        // The same labels as a column, and as JSON that is spelt otherwise.
        bench.run("""
                CREATE TABLE columns WITH (metric_time = 'time', metric_value = 'm', metric_labels = 'x/~.') AS
                SELECT time, value AS m, labels->>'/x~1~0.' AS "x/~." FROM metrics.odd;
                CREATE TABLE spelt WITH (metric_time = 'time', metric_value = 'm', metric_label_set = 'l') AS
                SELECT time, value AS m, nullif(replace(replace(labels, 'a', '\\u0061'), '"1"', ' 1 , "y": null'), '{}') AS l FROM metrics.odd""");
        Random random = new Random(1);
        for (int round = 0; round < 2 * texts.size(); round++) {
            boolean regex = round % 2 == 0;
            String value = (regex ? regexes : texts).get(round / 2);
            for (String table : List.of("metrics.odd", "app.columns", "app.spelt")) {
                boolean negated = random.nextInt(3) == 0;
                Predicate<String> test = regex
                        ? Pattern.compile(value.replace("[[:alpha:]]", "[a-zA-Z]"), Pattern.DOTALL)
                                .asMatchPredicate()
                        : value::equals;
                int expected = IntStream.range(0, texts.size())
                        .filter(at -> test.test(texts.get(at)) != negated)
                        .map(at -> 1 << at)
                        .sum();
                String matcher = "'x/~.'" + (negated ? regex ? "!~" : "!=" : regex ? "=~" : "=") + Json.write(value);
                assertThat(query(table, "query?time=0", "sum(m{" + matcher + "}) or vector(0)"))
                        .as("%s on %s", matcher, table)
                        .contains("[0,'" + expected + "']");
            }
        }
    }

    @Test
    void aSubscriptionPushesEachChangeOfValue() {
        write(
                "live",
                new RemoteWriteBody()
                        .add(List.of("__name__", "n", "job", "a"), System.currentTimeMillis() - 1_000, 0, 1)
                        .bytes());
        String statement = Json.write(Map.of("query", "SUBSCRIBE PROMQL ON live 'n * 2' EVERY '50ms'"));
        try (Stream<String> lines = HTTP.sendAsync(
                        request("/v1/sql")
                                .POST(HttpRequest.BodyPublishers.ofString(statement))
                                .build(),
                        HttpResponse.BodyHandlers.ofLines())
                .join()
                .body()) {
            Iterator<String> events =
                    lines.filter(line -> line.startsWith("data:")).iterator();
            assertThat(events.next()).contains("\"rows\":[[\"\",\"{\\\"job\\\":\\\"a\\\"}\",2");
            write(
                    "live",
                    new RemoteWriteBody()
                            .add(List.of("__name__", "n", "job", "a"), System.currentTimeMillis(), 0, 4)
                            .bytes());
            assertThat(events.next()).containsPattern("removed.*,2.0.*added.*,8.0");
            bench.run("DROP TABLE metrics.live");
            assertThat(events.next()).contains("TABLE_NOT_FOUND");
        }
    }
}
