package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.Expression.Many;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.Grid;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Series;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One operator, applied to scalars or to the matching series of vectors. */
final class BinaryOperation {
    private final Expression.Binary binary;
    private final Expression.Matching matching;
    private final Operator operator;
    private final Grid grid;
    private final Budget budget;

    /** A series of the result, and the last step at which a pair gave its labels, even if that was filtered out. */
    private static final class Output {
        final Series series;
        int step = -1;

        Output(Series series) {
            this.series = series;
        }
    }

    BinaryOperation(Expression.Binary binary, Grid grid, Budget budget) {
        this.binary = binary;
        this.grid = grid;
        this.budget = budget;
        matching = binary.matching();
        operator = binary.operator();
    }

    List<Series> apply(List<Series> left, List<Series> right) {
        if (binary.operands().get(1).type() == Expression.Type.SCALAR) {
            return withScalar(left, right.get(0).values(), false);
        }
        if (binary.operands().get(0).type() == Expression.Type.SCALAR) {
            return withScalar(right, left.get(0).values(), true);
        }
        return Series.merged(
                switch (operator) {
                    case AND -> filtered(left, right, true);
                    case UNLESS -> filtered(left, right, false);
                    case OR ->
                        Stream.concat(left.stream(), filtered(right, left, false).stream())
                                .toList();
                    default -> matching.many() == Many.RIGHT ? paired(right, left) : paired(left, right);
                });
    }

    private boolean filters() {
        return operator.compares() && !binary.bool();
    }

    /** A comparison that filters gives {@code kept} or nothing. */
    private double value(double left, double right, double kept) {
        double value = operator.apply(left, right);
        return !filters() ? value : value == 1 ? kept : Series.ABSENT;
    }

    private List<Series> withScalar(List<Series> vector, double[] scalar, boolean scalarFirst) {
        List<Series> result = new ArrayList<>();
        for (Series each : vector) {
            Series out = budget.series(each.labels(), each.dropsName() || !filters(), grid);
            for (int step = 0; step < grid.count(); step++) {
                double own = each.values()[step];
                if (each.has(step)) {
                    out.values()[step] = scalarFirst ? value(scalar[step], own, own) : value(own, scalar[step], own);
                }
            }
            result.add(out);
        }
        return result;
    }

    private List<Series> filtered(List<Series> vector, List<Series> others, boolean keepsMatched) {
        Map<Labels, BitSet> present = new HashMap<>();
        matching.grouping().groups(others).forEach((group, members) -> present.put(group, steps(members)));
        List<Series> result = new ArrayList<>();
        for (Series each : vector) {
            BitSet matched = present.getOrDefault(matching.grouping().of(each.labels()), new BitSet(0));
            Series out = budget.series(each.labels(), each.dropsName(), grid);
            Arrays.setAll(
                    out.values(), step -> matched.get(step) == keepsMatched ? each.values()[step] : Series.ABSENT);
            result.add(out);
        }
        return result;
    }

    /** Those at which any of the series has a value. */
    static BitSet steps(List<Series> vector) {
        BitSet steps = new BitSet();
        for (Series each : vector) {
            for (int step = 0; step < each.values().length; step++) {
                if (each.has(step)) {
                    steps.set(step);
                }
            }
        }
        return steps;
    }

    /** As in Prometheus, the left fill stands in for the side that may have many series, also under group_right. */
    private List<Series> paired(List<Series> many, List<Series> one) {
        Map<Labels, List<Series>> manyGroups = matching.grouping().groups(many);
        Map<Labels, List<Series>> oneGroups = matching.grouping().groups(one);
        Set<Labels> groups = new LinkedHashSet<>(manyGroups.keySet());
        groups.addAll(oneGroups.keySet());
        BitSet steps = steps(many);
        if (matching.leftFill() != null || matching.rightFill() != null) {
            steps.set(0, grid.count());
        }
        List<Series> result = new ArrayList<>();
        for (Labels group : groups) {
            budget.checkCancelled();
            Pairs pairs = new Pairs(
                    group, manyGroups.getOrDefault(group, List.of()), oneGroups.getOrDefault(group, List.of()));
            steps.stream().forEach(pairs::pair);
            pairs.outputs.values().forEach(output -> result.add(output.series));
        }
        return result;
    }

    private Labels labelsOf(Labels many, Labels one) {
        Labels labels = operator.compares() ? many : many.anonymous();
        Expression.Grouping grouping = matching.grouping();
        if (matching.many() == Many.NEITHER) {
            labels = labels.keeping(name -> grouping.names().contains(name) == grouping.only());
        }
        for (String name : matching.included()) {
            labels = labels.with(name, one.get(name));
        }
        return labels;
    }

    /** The series of both sides that match each other. */
    private final class Pairs {
        final Map<Labels, Output> outputs = new LinkedHashMap<>();
        private final Labels group;
        private final List<Series> many;
        private final List<Series> one;

        /** For each of the many, and then for their fill: the last partner, and the output with it. */
        private final @Nullable Labels[] partners;

        private final Output[] targets;

        Pairs(Labels group, List<Series> many, List<Series> one) {
            this.group = group;
            this.many = many;
            this.one = one;
            partners = new Labels[many.size() + 1];
            targets = new Output[many.size() + 1];
        }

        void pair(int step) {
            Series partner = partnerAt(step);
            Double oneValue = partner == null ? matching.rightFill() : (Double) partner.values()[step];
            if (oneValue == null) {
                return;
            }
            Labels oneLabels = partner == null ? group : partner.labels();
            boolean matched = false;
            for (int index = 0; index < many.size(); index++) {
                if (many.get(index).has(step)) {
                    if (matched && matching.many() == Many.NEITHER) {
                        throw Refusals.failed(
                                "Several series on the left of " + operator.text + " match " + Refusals.shown(group),
                                "Write group_left if that is meant, or match on more labels.");
                    }
                    matched = true;
                    put(target(index, oneLabels), step, many.get(index).values()[step], oneValue);
                }
            }
            if (!matched && partner != null && matching.leftFill() != null) {
                put(target(many.size(), oneLabels), step, matching.leftFill(), oneValue);
            }
        }

        private @Nullable Series partnerAt(int step) {
            Series partner = null;
            for (Series each : one) {
                if (each.has(step) && partner != null) {
                    throw Refusals.failed(
                            "Several series on the " + (matching.many() == Many.RIGHT ? "left" : "right") + " of "
                                    + operator.text + " match " + Refusals.shown(group) + ": "
                                    + Refusals.shown(partner.labels()) + " and " + Refusals.shown(each.labels()),
                            "One side must have one series for each match. Aggregate it, or match on more labels.");
                }
                partner = each.has(step) ? each : partner;
            }
            return partner;
        }

        private Output target(int index, Labels partner) {
            if (!partner.equals(partners[index])) {
                boolean filled = index == many.size();
                boolean dropsName = operator.compares()
                        && (binary.bool() || (!filled && many.get(index).dropsName()));
                partners[index] = partner;
                targets[index] = outputs.computeIfAbsent(
                        labelsOf(filled ? group : many.get(index).labels(), partner),
                        labels -> new Output(budget.series(labels, dropsName, grid)));
            }
            return targets[index];
        }

        private void put(Output output, int step, double manyValue, double oneValue) {
            if (output.step == step) {
                throw Refusals.failed(
                        "Several matches of " + operator.text + " have the labels "
                                + Refusals.shown(output.series.labels()),
                        "The labels that are kept must tell them apart.");
            }
            output.step = step;
            output.series.values()[step] = matching.many() == Many.RIGHT
                    ? value(oneValue, manyValue, oneValue)
                    : value(manyValue, oneValue, manyValue);
        }
    }
}
