package io.streamhouse.sql.promql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Numbers;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Selection;
import io.streamhouse.sql.promql.series.Series;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Series in memory, which gives a query no more than it asks for. */
final class Store {
    final List<Samples> series = new ArrayList<>();

    /** Written as {@code m a=1 b=2}, with a sample every ten seconds from 0: a number, {@code _} for none, or {@code stale}. */
    Store add(String labels, String values) {
        String[] words = values.split(" ");
        int[] places = IntStream.range(0, words.length)
                .filter(at -> !words[at].equals("_"))
                .toArray();
        series.add(Samples.sorted(
                Labels.of(Stream.of(("__name__=" + labels).split(" "))
                        .collect(Collectors.toMap(each -> each.split("=")[0], each -> each.split("=")[1]))),
                Arrays.stream(places).mapToLong(at -> at * 10_000L).toArray(),
                Arrays.stream(places)
                        .mapToDouble(at -> words[at].equals("stale")
                                ? Series.ABSENT
                                : Numbers.parse(words[at]).orElseThrow())
                        .toArray()));
        return this;
    }

    Query.Outcome evaluate(String text, Times times, long lookback) {
        AtomicLong room = new AtomicLong(100_000);
        try (Budget budget = new Budget(room.get(), room, () -> {})) {
            return new Query(text, times, lookback)
                    .evaluate(selections -> selections.stream().map(this::read).toList(), budget);
        } finally {
            assertThat(room).hasValue(100_000);
        }
    }

    private List<Samples> read(Selection selection) {
        return series.stream()
                .filter(each -> LabelMatcher.allMatch(selection.matchers(), each.labels()))
                .map(each -> {
                    int[] kept = IntStream.range(0, each.size())
                            .filter(at -> each.times()[at] > selection.after() && each.times()[at] <= selection.upTo())
                            .toArray();
                    return new Samples(
                            each.labels(),
                            false,
                            Arrays.stream(kept)
                                    .mapToLong(at -> each.times()[at])
                                    .toArray(),
                            Arrays.stream(kept)
                                    .mapToDouble(at -> each.values()[at])
                                    .toArray());
                })
                .filter(each -> each.size() > 0)
                .sorted(Comparator.comparing(Samples::labels))
                .toList();
    }

    /** Each series as its labels' values and then its own, to nine digits; or the error. */
    String answer(String text, Times times) {
        try {
            Query.Outcome outcome = evaluate(text, times, 30_000);
            return outcome.text()
                    + outcome.series().stream()
                            .map(each -> (String.join(",", each.labels().toMap().values()) + " "
                                            + Arrays.stream(each.values())
                                                    .mapToObj(Store::rounded)
                                                    .collect(Collectors.joining(" ")))
                                    .strip())
                            .collect(Collectors.joining("; "));
        } catch (StreamhouseException e) {
            return e.code() + ": " + e.getMessage();
        }
    }

    private static String rounded(double value) {
        return Numbers.format(
                Double.isFinite(value)
                        ? new BigDecimal(value)
                                .round(new java.math.MathContext(9))
                                .doubleValue()
                        : value);
    }
}
