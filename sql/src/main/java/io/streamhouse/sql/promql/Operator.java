package io.streamhouse.sql.promql;

import java.util.Optional;
import java.util.stream.Stream;

/** The binary operators. */
enum Operator {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    REMAINDER("%"),
    POWER("^"),
    ATAN2("atan2"),
    EQUAL("=="),
    UNEQUAL("!="),
    LESS("<"),
    AT_MOST("<="),
    GREATER(">"),
    AT_LEAST(">="),
    AND("and"),
    OR("or"),
    UNLESS("unless");

    final String text;

    Operator(String text) {
        this.text = text;
    }

    static Optional<Operator> written(String text) {
        return Stream.of(values())
                .filter(each -> each.text.equalsIgnoreCase(text))
                .findAny();
    }

    boolean compares() {
        return compareTo(EQUAL) >= 0 && !isOnSets();
    }

    boolean isOnSets() {
        return compareTo(AND) >= 0;
    }

    /** A comparison gives 1 or 0. */
    double apply(double left, double right) {
        return switch (this) {
            case ADD -> left + right;
            case SUBTRACT -> left - right;
            case MULTIPLY -> left * right;
            case DIVIDE -> left / right;
            case REMAINDER -> left % right;
            // Java has NaN for these, and IEEE 754 has 1.
            case POWER -> left == 1 || (left == -1 && Double.isInfinite(right)) ? 1 : Math.pow(left, right);
            case ATAN2 -> Math.atan2(left, right);
            case EQUAL -> left == right ? 1 : 0;
            case UNEQUAL -> left != right ? 1 : 0;
            case LESS -> left < right ? 1 : 0;
            case AT_MOST -> left <= right ? 1 : 0;
            case GREATER -> left > right ? 1 : 0;
            case AT_LEAST -> left >= right ? 1 : 0;
            case AND, OR, UNLESS -> throw new IllegalStateException(text + " is not an operator on values");
        };
    }
}
