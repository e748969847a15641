package io.streamhouse.sql.promql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Series;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** The evaluator works on all steps at once and reads only what it has planned. The models take one instant, and see everything. */
class EvaluatorModelTest {
    private static final long LOOKBACK = 25_000;

    private static String any(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static Store store(Random random) {
        Store store = new Store();
        for (String labels : List.of("m a=1 b=1", "m a=1 b=2", "m a=2 b=1", "n a=1 b=1", "n a=2 b=2", "n a=3")) {
            store.add(
                    labels,
                    Stream.generate(() -> any(random, "_", "_", "stale", "0", "1", "2", "5", "9", "30"))
                            .limit(20)
                            .collect(Collectors.joining(" ")));
        }
        return store;
    }

    private static String expression(Random random, int depth) {
        String shift = any(random, "", "", " offset 15s", " offset -20s", " @ 70", " @ 90 offset 10s");
        String selector = any(random, "m", "n", "m{b='1'}", "n{b!='1'}");
        String overTime = any(
                random,
                "rate",
                "delta",
                "irate",
                "sum_over_time",
                "resets",
                "last_over_time",
                "deriv",
                "absent_over_time");
        String range = any(random, "10s", "30s", "45s");
        return switch (random.nextInt(depth == 0 ? 3 : 9)) {
            case 0 -> selector + shift;
            case 1 -> overTime + "(" + selector + "[" + range + "]" + shift + ")";
            case 2 -> "increase(" + selector + "[" + range + "] " + any(random, "anchored", "smoothed") + shift + ")";
            case 3 ->
                overTime + "((" + expression(random, depth - 1) + ")[" + range + any(random, ":7s]", ":10s]", ":]")
                        + shift + ")";
            case 4 ->
                any(random, "sum", "max", "count", "stddev") + any(random, " by (a) (", " without (a) (", "(")
                        + expression(random, depth - 1) + ")";
            case 5 ->
                any(random, "timestamp(", "abs(", "absent(", "-(", "quantile(time() % 2 / 2, ")
                        + expression(random, depth - 1) + ")";
            case 6 ->
                "(" + expression(random, depth - 1) + ") " + any(random, "+", ">", "<= bool") + " scalar("
                        + expression(random, depth - 1) + ")";
            default ->
                "(" + expression(random, depth - 1) + ") "
                        + any(
                                random,
                                "or",
                                "and on (a)",
                                "unless ignoring (a)",
                                "-",
                                "> on (a)",
                                "* on (a) group_left",
                                "+ fill (1)",
                                "== bool on (b) group_right (a)")
                        + " (" + expression(random, depth - 1) + ")";
        };
    }

    /** By time and labels, or null if the query fails. */
    private static Map<String, Double> points(Store store, String query, Times times) {
        Map<String, Double> points = new TreeMap<>();
        try {
            for (Samples each : store.evaluate(query, times, LOOKBACK).series()) {
                IntStream.range(0, each.size())
                        .forEach(at -> points.put(each.times()[at] + " " + each.labels(), each.values()[at] + 0.0));
            }
            return points;
        } catch (StreamhouseException e) {
            assertThat(e.code()).as("%s: %s", query, e.getMessage()).isEqualTo(ErrorCode.QUERY_FAILED);
            return null;
        }
    }

    @Property(tries = 400, seed = "1")
    void aRangeQueryIsItsInstantQueries(@ForAll long seed) {
        Random random = new Random(seed);
        Store store = store(random);
        String query = expression(random, 2);
        Times times = Times.range(random.nextInt(10) * 5_000L - 10_000, 200_000, 15_000 + random.nextInt(3) * 10_000);
        Map<String, Double> whole = points(store, query, times);
        List<Map<String, Double>> instants = IntStream.range(0, times.grid().count())
                .mapToObj(
                        step -> points(store, query, Times.instant(times.grid().time(step))))
                .toList();
        if (instants.stream().anyMatch(Objects::isNull)) {
            assertThat(whole).as(query).isNull();
        } else if (whole != null || !query.contains(":")) {
            // A subquery may fail at a time that lies between the ranges of two steps.
            Map<String, Double> expected = new TreeMap<>();
            instants.forEach(expected::putAll);
            assertThat(whole)
                    .as(query)
                    .hasSameSizeAs(expected)
                    .allSatisfy((point, value) -> assertThat(value)
                            .isCloseTo(expected.get(point), org.assertj.core.api.Assertions.within(1e-9)));
        }
    }

    @Property(tries = 200, seed = "1")
    void selectorsSeeWhatLiesInTheirWindows(@ForAll long seed) {
        Random random = new Random(seed);
        Store store = store(random);
        long time = random.nextInt(45) * 5_000L;
        long offset = random.nextInt(9) * 5_000L - 20_000;
        Map<String, Double> latest = new TreeMap<>();
        Map<String, Double> sums = new TreeMap<>();
        for (Samples each : store.series.subList(0, 3)) {
            for (int at = 0; at < each.size(); at++) {
                long age = time - offset - each.times()[at];
                double value = each.values()[at];
                if (age >= 0 && age < LOOKBACK) {
                    latest.compute(
                            time + " " + each.labels(), (point, earlier) -> Series.isAbsent(value) ? null : value);
                }
                if (age >= 0 && age < 40_000 && !Series.isAbsent(value)) {
                    sums.merge(time + " " + each.labels().anonymous(), value, Double::sum);
                }
            }
        }
        assertThat(points(store, "m offset " + offset / 1000, Times.instant(time)))
                .isEqualTo(latest);
        assertThat(points(store, "sum_over_time(m[40s] offset " + offset / 1000 + ")", Times.instant(time)))
                .isEqualTo(sums);
    }

    @Property(tries = 200, seed = "1")
    void matchingIsANestedLoop(@ForAll long seed) {
        Random random = new Random(seed);
        Store store = store(random);
        Times times = Times.instant(random.nextInt(20) * 10_000L);
        String label = any(random, "a", "b");
        boolean many = random.nextBoolean();
        List<Samples> left = store.evaluate("m", times, LOOKBACK).series();
        List<Samples> right = store.evaluate("n", times, LOOKBACK).series();
        Map<String, Double> expected = new TreeMap<>();
        boolean ambiguous = false;
        for (Samples one : left) {
            for (Samples other : right) {
                if (one.labels().get(label).equals(other.labels().get(label))) {
                    Labels labels =
                            many ? one.labels().anonymous() : one.labels().keeping(label::equals);
                    ambiguous |=
                            expected.put(times.start() + " " + labels, one.values()[0] - other.values()[0]) != null;
                }
            }
        }
        assertThat(points(store, "m - on (" + label + ") " + (many ? "group_left n" : "n"), times))
                .isEqualTo(ambiguous ? null : expected);
    }

    /** However often it starts again from zero, a counter that grows steadily through a range has exactly its speed there. */
    @Property(tries = 100, seed = "1")
    void aSteadyCounterHasItsSpeed(@ForAll long seed) {
        Random random = new Random(seed);
        int speed = 1 + random.nextInt(50);
        StringJoiner values = new StringJoiner(" ");
        for (int at = 0, ticks = 0; at < 40; at++) {
            ticks = ticks > 1 && random.nextInt(5) == 0 ? 1 : ticks + 1;
            values.add(Integer.toString(ticks * 10 * speed));
        }
        String query = "rate(m[" + (20 + random.nextInt(100)) + "s])";
        assertThat(new Store()
                        .add("m", values.toString())
                        .answer(query, Times.instant(120_000 + random.nextInt(270_000))))
                .isEqualTo("" + speed);
    }

    @Property(tries = 300, seed = "1")
    void samplesInAnyOrderAreSorted(@ForAll long seed) {
        Random random = new Random(seed);
        int span = 1 << random.nextInt(20);
        int longest = 1 + random.nextInt(20);
        long[] times = IntStream.range(0, random.nextBoolean() ? 4 : 80)
                .boxed()
                .flatMapToLong(run ->
                        random.longs(random.nextInt(longest + 1), -span, span).sorted())
                .toArray();
        long[] expected = Arrays.stream(times).sorted().distinct().toArray();
        Samples sorted = Samples.sorted(
                Labels.NONE, times, Arrays.stream(times).asDoubleStream().toArray());
        assertThat(sorted.times()).isEqualTo(expected);
        assertThat(sorted.values())
                .isEqualTo(Arrays.stream(expected).asDoubleStream().toArray());
    }

    @Property(tries = 500, seed = "1")
    void aNumberReadsBackAsItself(@ForAll long bits) {
        double value = Double.longBitsToDouble(new Random(bits).nextLong());
        for (String text : List.of(Numbers.format(value), Numbers.plain(value))) {
            assertThat((Object) Numbers.parse(text).orElseThrow()).isEqualTo(value);
        }
    }
}
