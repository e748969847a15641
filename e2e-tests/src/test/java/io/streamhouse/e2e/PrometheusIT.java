package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.sandbox.Prometheus;
import io.streamhouse.sandbox.RemoteWriteBody;
import io.streamhouse.sandbox.Tool;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A real Prometheus writes to the product, and its own tools and answers judge what is read back. */
class PrometheusIT {
    /** Prometheus 2 also takes a sample at the very start of a range, so none of these starts on one. */
    private static final List<String> QUERIES = List.of(
            "{job=\"self\"}",
            "sum by (job) (rate(load_total[5m]))",
            "increase(load_total{core=~\"[13]\"}[7m] offset 2m)",
            "irate(load_total[2m]) / ignoring (core) group_left sum without (core) (delta(load_total[4m]))",
            "topk(2, deriv(load_total[6m])) or predict_linear(load_total[6m], 600)",
            "quantile(0.3, stddev_over_time(load_total[3m])) unless absent(load_total)",
            "histogram_quantile(0.9, sum by (le) (rate(wait_bucket[5m])))",
            "max_over_time(resets(load_total[10m])[5m:47s]) > bool 0",
            "label_replace(timestamp(load_total), \"cpu\", \"cpu-$1\", \"core\", \"(.*)\")");

    private final Streamhouse house = Shared.streamhouse();

    @Test
    void whatPrometheusWritesIsReadBack() {
        String token = house.sql("CREATE USER scraper").column("token").get(0);
        house.sql("CREATE SCHEMA watch; GRANT CREATE ON SCHEMA watch TO scraper");
        PrometheusClient ours = PrometheusClient.of(house, "watch.samples");
        try (Prometheus prometheus = Prometheus.start(address -> """
                scrape_configs:
                  - {job_name: self, scrape_interval: 500ms, static_configs: [{targets: ['%s']}]}
                remote_write:
                  - {url: '%s/api/v1/write', authorization: {credentials: '%s'}, queue_config: {batch_send_deadline: 100ms}}
                """.formatted(address, ours.base(), token))) {
            PrometheusClient theirs = new PrometheusClient(prometheus.url(), "");
            // Prometheus passes on only what is newer than its start.
            long start = (System.currentTimeMillis() / 1000 + 2) * 1000;
            Await.until(
                    "Prometheus has scraped itself",
                    () -> !theirs.query("query?timeout=1m", "up").isEmpty());
            String scraped = "query?time=" + (System.currentTimeMillis() / 1000.0 - 0.001);
            Await.untilAsserted(
                    "its samples have arrived",
                    () -> assertThat(ours.query(scraped, QUERIES.get(0)))
                            .hasSizeGreaterThan(100)
                            .isEqualTo(theirs.query(scraped, QUERIES.get(0))));
            readWithPromtool(ours, token);

            theirs.write(history(start));
            String range = "query_range?step=61&start=" + (start / 1000 + 900) + ".5&end=" + (start / 1000 + 2100);
            Await.untilAsserted(
                    "the history has arrived",
                    () -> assertThat(house.sql(
                                            "SELECT count(*) FROM watch.samples WHERE name IN ('load_total', 'wait_bucket')")
                                    .number())
                            .isEqualTo(8 * 120));
            for (String query : QUERIES.subList(1, QUERIES.size())) {
                Map<String, List<Double>> expected = theirs.query(range, query);
                assertThat(ours.query(range, query))
                        .as("%s, which is %s", query, expected)
                        .isNotEmpty()
                        .matches(found -> PrometheusClient.agree(found, expected));
            }
        }
        assertThat(Ways.outcome(() -> new PrometheusClient(ours.base(), token).query("query?tier=hot", "up")))
                .contains("job=self");
        house.sql(
                "REVOKE CREATE ON SCHEMA watch FROM scraper; REVOKE ALL ON watch.samples FROM scraper; GRANT SELECT ON watch.samples TO scraper");
        assertThatThrownBy(() -> new PrometheusClient(ours.base(), token).write(history(0)))
                .hasMessageContainingAll("403", "PERMISSION_DENIED");
        Await.untilAsserted(
                "the audit log has the reads and writes",
                () -> assertThat(house.sql(
                                        "SELECT DISTINCT action, allowed FROM sys.audit WHERE principal = 'scraper' AND object = 'watch.samples'")
                                .rows()
                                .toString())
                        .contains("[read, true]", "true]", "false]"));
        house.sql("DROP SCHEMA watch CASCADE; DROP USER scraper");
    }

    private static void readWithPromtool(PrometheusClient ours, String token) {
        String url = ours.base().toString().replace("//", "//scraper:" + token + "@");
        assertThat(promtool("instant", url, "sum by (job) (up)")).startsWith("{job=\"self\"} => 1 @[");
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
