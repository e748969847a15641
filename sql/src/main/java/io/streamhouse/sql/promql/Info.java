package io.streamhouse.sql.promql;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.promql.Expression.Selector;
import io.streamhouse.sql.promql.Expression.Shift;
import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** {@code info}, which gives each series the labels of the info metrics of its instance and job. */
final class Info {
    static final String NAME = "info";

    private static final Expression.Grouping TARGET = new Expression.Grouping(true, Set.of("instance", "job"));

    private Info() {}

    /** Of the info metrics, which are read at the same times as the first selector of the series. */
    static Selector selector(Expression.Call call) {
        List<LabelMatcher> matchers = new ArrayList<>(
                call.operands().size() > 1 ? ((Selector) call.operands().get(1)).matchers() : List.of());
        List<LabelMatcher> names = onName(matchers, true);
        if (names.stream().allMatch(LabelMatcher::isNegated)) {
            matchers.add(new LabelMatcher(Labels.NAME, "=~", names.isEmpty() ? "target_info" : ".+_info"));
        }
        return new Selector(matchers, 0, shift(call.operands().get(0)).orElse(Shift.NONE), Expression.Edge.NOTHING);
    }

    private static List<LabelMatcher> onName(List<LabelMatcher> matchers, boolean on) {
        return matchers.stream()
                .filter(each -> each.label().equals(Labels.NAME) == on)
                .toList();
    }

    private static Optional<Shift> shift(Expression expression) {
        if (expression instanceof Selector selector) {
            return Optional.of(selector.shift());
        }
        Optional<Shift> first = expression.operands().stream()
                .flatMap(each -> shift(each).stream())
                .findFirst();
        return first.map(inner -> expression instanceof Expression.Subquery outer && inner.at() == null
                ? new Shift(
                        outer.shift().at(),
                        Objects.requireNonNullElse(inner.offset(), 0L)
                                + Objects.requireNonNullElse(outer.shift().offset(), 0L))
                : inner);
    }

    static List<Series> apply(Arguments arguments) {
        Selector selector = selector(arguments.call());
        List<LabelMatcher> names = onName(selector.matchers(), true);
        List<LabelMatcher> wanted = onName(selector.matchers(), false);
        boolean optional = LabelMatcher.allMatch(wanted, Labels.NONE);
        Map<Labels, List<Series>> infos = TARGET.groups(arguments.evaluator().latest(selector, arguments.grid(), true));
        infos.remove(Labels.NONE);
        List<Series> result = new ArrayList<>();
        for (Series each : arguments.vector(0)) {
            if (LabelMatcher.allMatch(names, each.labels())) {
                result.add(each);
                continue;
            }
            List<Series> candidates = infos.getOrDefault(TARGET.of(each.labels()), List.of());
            Map<List<Series>, Series> enriched = new LinkedHashMap<>();
            for (int step = 0; step < arguments.grid().count(); step++) {
                arguments.evaluator().budget().checkCancelled();
                List<Series> found = each.has(step) ? newest(candidates, step) : List.of();
                if (each.has(step) && (optional || !found.isEmpty())) {
                    Series target = enriched.computeIfAbsent(
                            found, any -> arguments.series(with(each.labels(), found, wanted), each.dropsName()));
                    target.values()[step] = each.values()[step];
                }
            }
            result.addAll(enriched.values());
        }
        return Series.merged(result);
    }

    /** For each metric, its series with the latest sample. The values are the samples' times. */
    private static List<Series> newest(List<Series> infos, int step) {
        Map<String, Series> newest = new TreeMap<>();
        infos.stream()
                .filter(each -> each.has(step))
                .forEach(each -> newest.merge(each.labels().get(Labels.NAME), each, (one, other) -> {
                    if (one.values()[step] == other.values()[step]) {
                        throw conflict(one.labels(), other.labels());
                    }
                    return one.values()[step] > other.values()[step] ? one : other;
                }));
        return List.copyOf(newest.values());
    }

    private static Labels with(Labels own, List<Series> infos, List<LabelMatcher> wanted) {
        Map<String, String> labels = own.toMap();
        for (Series info : infos) {
            info.labels()
                    .keeping(name -> !name.equals(Labels.NAME)
                            && own.get(name).isEmpty()
                            && (wanted.isEmpty()
                                    || wanted.stream()
                                            .anyMatch(each -> each.label().equals(name))))
                    .toMap()
                    .forEach((name, value) -> {
                        if (!labels.computeIfAbsent(name, any -> value).equals(value)) {
                            throw conflict(Labels.of(labels), info.labels());
                        }
                    });
        }
        return Labels.of(labels);
    }

    private static StreamhouseException conflict(Labels one, Labels other) {
        return Refusals.failed(
                "info cannot choose between " + Refusals.shown(one) + " and " + Refusals.shown(other),
                "Narrow the matchers of its second argument.");
    }
}
