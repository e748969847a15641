package io.streamhouse.server.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.Query;
import io.streamhouse.sql.promql.Times;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Selection;
import io.streamhouse.sql.promql.series.Series;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** PromQL, parsed and evaluated over a few series. */
final class PromqlTarget implements Target {
    private static final int SAMPLES = 2_000;
    private static final List<Samples> STORED = Stream.of("1", "+Inf")
            .map(bound -> Samples.sorted(
                    Labels.of(Map.of("__name__", "m", "job", "a", "le", bound)),
                    new long[] {0, 30_000, 45_000, 60_000},
                    new double[] {1, Double.NaN, Series.ABSENT, bound.length()}))
            .toList();

    @Override
    public List<byte[]> seeds() {
        return Target.bytes(
                "histogram_quantile(.9, sum by (le) (rate(m{job=~'(?i)a|[b-d]{2}'}[1m30s] smoothed offset -5)))",
                "topk(2, m @ start()) > bool on (job) group_left (x) fill (0) count_values without () (\"v\", -m ^ 0x2)",
                "label_replace(info(m), `a`, \"${1}x\\u00e9\\101\", 'le', '(?P<n>.*)') or absent({\"m\", a!=''}) # why",
                "max_over_time(hour(m)[2m:step()+1e1])[min_of(1m, 90):] @ 60",
                "m[1m] anchored");
    }

    @Override
    public void run(byte[] input) {
        try (Budget budget = new Budget(SAMPLES, new AtomicLong(SAMPLES), () -> {})) {
            new Query(new String(input, UTF_8), Times.instant(60_000), Query.USUAL_LOOKBACK_MILLIS)
                    .evaluate(
                            selections ->
                                    selections.stream().map(PromqlTarget::read).toList(),
                            budget);
        } catch (StreamhouseException refusal) {
            Target.requireClear(refusal);
        }
    }

    private static List<Samples> read(Selection selection) {
        return STORED.stream()
                .filter(each -> LabelMatcher.allMatch(selection.matchers(), each.labels()))
                .toList();
    }
}
