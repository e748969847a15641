package io.streamhouse.connectors.flink.table;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NOT_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.IS_NULL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.Condition.Range;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.connectors.flink.type.Constants;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.FunctionDefinition;

/** Turns Flink's filters into conditions that let at least the same rows through. */
record Filters(List<Column> columns) {
    Optional<Condition> condition(ResolvedExpression filter) {
        if (!(filter instanceof CallExpression call)) {
            return Optional.empty();
        }
        FunctionDefinition function = call.getFunctionDefinition();
        List<ResolvedExpression> operands = call.getResolvedChildren();
        if (operands.size() == 1 && (function == IS_NULL || function == IS_NOT_NULL)) {
            List<Range> ranges = function == IS_NULL ? List.of() : List.of(new Range(null, false, null, false));
            return column(operands.get(0)).map(column -> new Condition(column.name(), ranges, function == IS_NULL));
        }
        if (operands.size() != 2) {
            return Optional.empty();
        }
        ResolvedExpression left = operands.get(0);
        ResolvedExpression right = operands.get(1);
        if (function == OR) {
            return condition(left).flatMap(one -> condition(right).flatMap(other -> either(one, other)));
        }
        if (function == AND) {
            Optional<Condition> other = condition(right);
            return condition(left).map(one -> both(one, other.orElse(one))).or(() -> other);
        }
        boolean below = function == LESS_THAN || function == LESS_THAN_OR_EQUAL;
        boolean above = function == GREATER_THAN || function == GREATER_THAN_OR_EQUAL;
        if (!below && !above && function != EQUALS) {
            return Optional.empty();
        }
        boolean included = function != LESS_THAN && function != GREATER_THAN;
        return comparison(left, right, below, above, included)
                .or(() -> comparison(right, left, above, below, included));
    }

    private Optional<Condition> comparison(
            ResolvedExpression field, ResolvedExpression constant, boolean below, boolean above, boolean included) {
        return column(field)
                // Flink and the server order NaN and the two zeros in different ways.
                .filter(column -> column.type() != Primitive.REAL && column.type() != Primitive.DOUBLE)
                .flatMap(column -> literal(constant, column.type())
                        .map(value ->
                                Range.of(column.type(), below ? null : value, included, above ? null : value, included))
                        .map(range -> new Condition(column.name(), List.of(range), false)));
    }

    private static Optional<Object> literal(ResolvedExpression constant, DataType type) {
        return constant instanceof ValueLiteralExpression literal
                ? literal.getValueAs(Object.class).flatMap(value -> Constants.exactly(type, value))
                : Optional.empty();
    }

    private Optional<Column> column(ResolvedExpression expression) {
        return expression instanceof FieldReferenceExpression field
                ? columns.stream()
                        .filter(column -> column.name().equals(field.getName()))
                        .findFirst()
                : Optional.empty();
    }

    private static Optional<Condition> either(Condition one, Condition other) {
        List<Range> ranges =
                Stream.concat(one.ranges().stream(), other.ranges().stream()).toList();
        return one.column().equals(other.column())
                ? Optional.of(new Condition(one.column(), ranges, one.nullAllowed() || other.nullAllowed()))
                : Optional.empty();
    }

    /** Exact for BETWEEN. Otherwise the first alone is enough. */
    private static Condition both(Condition one, Condition other) {
        if (!one.column().equals(other.column())
                || one.nullAllowed()
                || other.nullAllowed()
                || one.ranges().size() != 1
                || other.ranges().size() != 1) {
            return one;
        }
        Range first = one.ranges().get(0);
        Range low = first.low() != null ? first : other.ranges().get(0);
        Range high = first.high() != null ? first : other.ranges().get(0);
        return new Condition(
                one.column(),
                List.of(new Range(low.low(), low.lowIncluded(), high.high(), high.highIncluded())),
                false);
    }
}
