package io.streamhouse.benchmarks.peers;

import static io.streamhouse.benchmarks.Bench.require;

import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares answers that different systems spell in their own ways. */
final class Answers {
    /** Engines add floating-point numbers in any order. */
    private static final double TOLERANCE = 1e-11;

    /** Integers and amounts of money have fewer decimals than this, and must be equal. */
    private static final int FLOATING_DECIMALS = 7;

    private Answers() {}

    static void requireSame(String what, List<List<@Nullable String>> actual, List<List<@Nullable String>> expected) {
        require(actual.size() == expected.size(), what + " gave " + actual.size() + " rows, not " + expected.size());
        for (int index = 0; index < actual.size(); index++) {
            List<@Nullable String> row = actual.get(index);
            List<@Nullable String> right = expected.get(index);
            if (row.size() != right.size()
                    || !IntStream.range(0, row.size()).allMatch(column -> same(row.get(column), right.get(column)))) {
                throw new AssertionError(what + " gave " + row + ", not " + right);
            }
        }
    }

    private static boolean same(@Nullable String one, @Nullable String other) {
        if (one == null || other == null || one.equals(other)) {
            return Objects.equals(one, other);
        }
        try {
            BigDecimal left = new BigDecimal(one);
            BigDecimal right = new BigDecimal(other);
            return left.compareTo(right) == 0
                    || (Math.max(left.scale(), right.scale()) >= FLOATING_DECIMALS
                            && left.subtract(right).abs().doubleValue()
                                    <= TOLERANCE * right.abs().doubleValue());
        } catch (NumberFormatException text) {
            return false;
        }
    }
}
