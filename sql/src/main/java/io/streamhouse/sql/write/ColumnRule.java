package io.streamhouse.sql.write;

import io.streamhouse.sql.syntax.Expression;

/**
 * What holds for one column of a native table, besides its type.
 *
 * @param byDefault an expression
 * @param version whether a write loses against a stored row with a higher value here
 * @param eventTime whether each version starts at this column's value
 */
public record ColumnRule(boolean notNull, String byDefault, boolean version, boolean eventTime) {
    ColumnRule withNotNull(boolean next) {
        return new ColumnRule(next, byDefault, version, eventTime);
    }

    ColumnRule withDefault(Expression next) {
        return new ColumnRule(notNull, next.sql(), version, eventTime);
    }

    Expression defaultValue() {
        return Expression.of(byDefault);
    }
}
