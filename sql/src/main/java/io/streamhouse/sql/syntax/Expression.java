package io.streamhouse.sql.syntax;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A value as a statement spells it. Plain literals are told apart, so that each meets its column's type as it was
 * written: DuckDB would first cast all those of a {@code VALUES} column to one type.
 *
 * @param literal a {@code String}, a {@code BigDecimal}, a {@code Boolean} or null
 */
public record Expression(Kind kind, String sql, @Nullable Object literal) {
    public static final Expression NULL = new Expression(Kind.LITERAL, "NULL", null);

    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,4})?");
    private static final int LONGEST_NUMBER = 400;

    /** How the value is found. */
    public enum Kind {
        LITERAL,
        /** The word {@code DEFAULT}. */
        DEFAULT,
        COMPUTED
    }

    /** Takes one whole expression, with no space or comment around it. */
    public static Expression of(String sql) {
        if (sql.length() <= LONGEST_NUMBER && NUMBER.matcher(sql).matches()) {
            return new Expression(Kind.LITERAL, sql, new BigDecimal(sql));
        }
        Token first = new Tokenizer(sql).next();
        if (first.end() == sql.length()) {
            if (first.kind() == Token.Kind.STRING && sql.startsWith("'")) {
                return new Expression(Kind.LITERAL, sql, first.value());
            }
            if (first.is("TRUE") || first.is("FALSE")) {
                return new Expression(Kind.LITERAL, sql, first.is("TRUE"));
            }
            if (first.is("NULL")) {
                return NULL;
            }
        }
        return new Expression(
                first.end() == sql.length() && first.is("DEFAULT") ? Kind.DEFAULT : Kind.COMPUTED, sql, null);
    }
}
