package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.sandbox.Prometheus;
import io.streamhouse.sandbox.RemoteWriteBody;
import io.streamhouse.sandbox.Tool;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** A real Prometheus writes to the product, and its own tools and answers judge what is read back. */
@TestMethodOrder(MethodOrderer.MethodName.class)
class PrometheusIT {
    /** Prometheus 2 also takes a sample at the very start of a range, so none of these starts on one. */
    private static final List<String> QUERIES = List.of(
            "sum by (job) (rate(load_total[5m]))",
            "increase(load_total{core=~\"[13]\"}[7m] offset 2m)",
            "irate(load_total[2m]) / ignoring (core) group_left sum without (core) (delta(load_total[4m]))",
            "topk(2, deriv(load_total[6m])) or predict_linear(load_total[6m], 600)",
            "quantile(0.3, stddev_over_time(load_total[3m])) unless absent(load_total)",
            "histogram_quantile(0.9, sum by (le) (rate(wait_bucket[5m])))",
            "max_over_time(resets(load_total[10m])[5m:47s]) > bool 0",
            "label_replace(timestamp(load_total), \"cpu\", \"cpu-$1\", \"core\", \"(.*)\")");

    private static Streamhouse house;
    private static String token;
    private static PrometheusClient ours;
    private static Prometheus prometheus;

    /** It waits five seconds before its first scrape, so the other test goes first. */
    @BeforeAll
    static void startPrometheus() {
        house = Shared.streamhouse();
        token = house.sql("CREATE USER scraper").column("token").get(0);
        house.sql("CREATE SCHEMA watch; GRANT CREATE ON SCHEMA watch TO scraper");
        ours = new PrometheusClient(PrometheusClient.of(house, "watch.samples").base(), token);
        prometheus = Prometheus.start(address -> """
                scrape_configs:
                  - {job_name: self, scrape_interval: 1s, static_configs: [{targets: ['%s']}]}
                remote_write:
                  - url: '%s/api/v1/write'
                    authorization: {credentials: '%s'}
                    queue_config: {batch_send_deadline: 100ms, max_samples_per_send: 10000, capacity: 20000, max_shards: 1}
                """.formatted(address, ours.base(), token));
    }

    @AfterAll
    static void stopPrometheus() {
        prometheus.close();
        house.sql("DROP SCHEMA watch CASCADE; DROP USER scraper");
    }

    @Test
    void whatPrometheusWritesIsReadBack() {
        PrometheusClient theirs = new PrometheusClient(prometheus.url(), "");
        // A scrape may time out on a busy machine, and the first ones may not be passed on.
        String lastScrape = "max(max_over_time((timestamp(up) and up == 1)[10m:100ms]))";
        Await.untilAsserted(
                "a scrape has arrived",
                () -> assertThat(ours.query("query?tier=hot", lastScrape)).isNotEmpty());
        BigDecimal scraped = BigDecimal.valueOf(
                ours.query("query?tier=hot", lastScrape).get("{}").get(0));
        String then = "query?time=" + scraped.toPlainString();
        Await.untilAsserted(
                "all of it has arrived",
                () -> assertThat(ours.query(then, "{job='self'}"))
                        .hasSizeGreaterThan(100)
                        .isEqualTo(theirs.query(then, "{job='self'}")));
        readWithPromtool(scraped);

        long start = scraped.longValue() + 1;
        theirs.write(history(start * 1000));
        String count = "SELECT count(*) FROM watch.samples WHERE name IN ('load_total', 'wait_bucket')";
        Await.until("the history has been passed on", () -> house.sql(count).number() == 8 * 120);
        String range = "query_range?step=61&start=" + (start + 900) + ".5&end=" + (start + 2100);
        for (String query : QUERIES) {
            Map<String, List<Double>> expected = theirs.query(range, query);
            assertThat(ours.query(range, query))
                    .as("%s, which is %s", query, expected)
                    .isNotEmpty()
                    .matches(found -> PrometheusClient.agree(found, expected));
        }

        house.sql(
                "REVOKE CREATE ON SCHEMA watch FROM scraper; REVOKE ALL ON watch.samples FROM scraper; GRANT SELECT ON watch.samples TO scraper");
        assertThatThrownBy(() -> ours.write(history(0))).hasMessageContainingAll("403", "PERMISSION_DENIED");
        String audit =
                "SELECT DISTINCT action, allowed FROM sys.audit WHERE principal = 'scraper' AND object = 'watch.samples'";
        Await.untilAsserted(
                "the audit log has it all",
                () -> assertThat(house.sql(audit).rows().toString())
                        .contains("[read, true]", "[write, true]", "[insert, false]"));
    }

    private static void readWithPromtool(BigDecimal time) {
        String url = ours.base().toString().replace("//", "//scraper:" + token + "@");
        assertThat(promtool("instant", url, "sum by (job) (up @ " + time.toPlainString() + ")"))
                .startsWith("{job=\"self\"} => 1 @[");
        assertThat(promtool(
                        "range",
                        "--header=Authorization=Bearer " + token,
                        ours.base().toString(),
                        "vector(2.5)"))
                .contains("2.5 @[");
        assertThat(promtool("series", "--match=up", url)).contains("__name__=\"up\"", "job=\"self\"");
        assertThat(promtool("labels", url, "__name__").lines()).contains("up", "go_goroutines");
        assertThat(promtool("instant", url, "sum(")).contains("bad_data", "line 1, column 5");
    }

    private static String promtool(String... arguments) {
        return Tool.PROMTOOL
                .run(
                        Map.of(),
                        Stream.concat(Stream.of("query"), Stream.of(arguments)).toList())
                .output();
    }

    /** Half an hour of counters, which now and then start again, and of a histogram. */
    private static RemoteWriteBody history(long start) {
        Random random = new Random(1);
        RemoteWriteBody body = new RemoteWriteBody();
        for (int index = 0; index < 4; index++) {
            double[] load = new double[120];
            double[] waits = new double[120];
            for (int at = 0; at < load.length; at++) {
                load[at] = at % (37 + index) == 0 ? 1000 + random.nextInt(9) : load[at - 1] + random.nextDouble() * 20;
                waits[at] = 1000 + at * (index + 1) * 10 + random.nextInt(5);
            }
            body.add(
                    List.of("__name__", "load_total", "core", "" + index, "job", "job" + index % 2),
                    start,
                    15_000,
                    load);
            body.add(
                    List.of("__name__", "wait_bucket", "le", index == 3 ? "+Inf" : "" + (index + 1)),
                    start,
                    15_000,
                    waits);
        }
        return body;
    }

    @Test
    void everyKindOfValueSurvivesEveryTier() {
        double[] values = {
            Double.NaN,
            Double.POSITIVE_INFINITY,
            RemoteWriteBody.STALE,
            Double.NEGATIVE_INFINITY,
            -0.0,
            Double.MIN_VALUE
        };
        List<String> lakes = List.of("iceberg", "paimon");
        for (String lake : lakes) {
            PrometheusClient client = PrometheusClient.of(house, "odd." + lake);
            client.write(new RemoteWriteBody());
            house.sql("ALTER TABLE odd." + lake + " SET (lake = '" + lake + "')");
            // From before 1970, and over several days.
            client.write(new RemoteWriteBody()
                    .add(List.of("__name__", "m", "say", "\"é\"\n"), -86_400_000, 43_200_000, values));
        }
        for (String tier : List.of("hot", "warm", "cold")) {
            house.sql(tier.equals("hot") ? "SYNC odd" : "SYNC odd TO " + tier);
            for (String lake : lakes) {
                assertThat(PrometheusClient.of(house, "odd." + lake)
                                .query(
                                        "query_range?start=-86400&end=129600&step=12h&lookback_delta=1w&tier=" + tier,
                                        "m{say='\"é\"\\n'}"))
                        .as("%s in %s", tier, lake)
                        .hasToString("{{__name__=m, say=\"é\"\n}=[NaN, Infinity, -Infinity, -0.0, 4.9E-324]}");
            }
        }
        house.sql("DROP SCHEMA odd CASCADE");
    }
}
