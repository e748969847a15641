package io.streamhouse.sql.promql;

import io.streamhouse.sql.promql.series.LabelMatcher;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Series;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A query whose types have been checked. Times and durations are in milliseconds. */
sealed interface Expression {
    /** What an expression gives. */
    enum Type {
        SCALAR("a scalar"),
        TEXT("a string"),
        VECTOR("an instant vector"),
        RANGE("a range vector");

        final String words;

        Type(String words) {
            this.words = words;
        }
    }

    /** What stands at the ends of a range. */
    enum Edge {
        NOTHING,
        /** The last sample before each. */
        ANCHORED,
        /** A value between the samples on both sides. */
        SMOOTHED
    }

    /** {@code @} and {@code offset}. */
    record Shift(@Nullable Long at, @Nullable Long offset) {
        static final Shift NONE = new Shift(null, null);

        /** The time that is read for the time of a step. */
        long apply(long time) {
            return (at == null ? time : at) - (offset == null ? 0 : offset);
        }
    }

    /** The labels by which series are put together: these, or all others but the metric's name. */
    record Grouping(boolean only, Set<String> names) {
        Labels of(Labels labels) {
            return labels.keeping(
                    name -> only ? names.contains(name) : !names.contains(name) && !name.equals(Labels.NAME));
        }

        Map<Labels, List<Series>> groups(List<Series> all) {
            return all.stream()
                    .collect(Collectors.groupingBy(each -> of(each.labels()), LinkedHashMap::new, Collectors.toList()));
        }
    }

    /** Which side of an operator may have several series in a group. */
    enum Many {
        NEITHER,
        LEFT,
        RIGHT
    }

    /** How the series of two vectors are paired. */
    record Matching(
            Grouping grouping,
            Many many,
            Set<String> included,
            @Nullable Double leftFill,
            @Nullable Double rightFill) {}

    Type type();

    default List<Expression> operands() {
        return List.of();
    }

    record Constant(double value) implements Expression {
        @Override
        public Type type() {
            return Type.SCALAR;
        }
    }

    record Text(String value) implements Expression {
        @Override
        public Type type() {
            return Type.TEXT;
        }
    }

    /** Without a range it has 0. */
    record Selector(List<LabelMatcher> matchers, long range, Shift shift, Edge edge) implements Expression {
        @Override
        public Type type() {
            return range == 0 ? Type.VECTOR : Type.RANGE;
        }
    }

    record Subquery(Expression inner, long range, long step, Shift shift) implements Expression {
        @Override
        public Type type() {
            return Type.RANGE;
        }

        @Override
        public List<Expression> operands() {
            return List.of(inner);
        }
    }

    /** Of a function or an aggregation. Only the second has a use for the grouping. */
    record Call(Functions.Function function, List<Expression> operands, Grouping grouping) implements Expression {
        @Override
        public Type type() {
            return function.result();
        }
    }

    record Binary(Type type, Operator operator, boolean bool, Matching matching, List<Expression> operands)
            implements Expression {}
}
