package io.streamhouse.sql.kql;

import io.streamhouse.sql.SqlText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scalar expression.
 *
 * @param sql needs no brackets around it
 * @param fixed whether it is the same in every row
 * @param constant a literal's Long, Double, String, Boolean, JsonNode or Type
 * @param column the column that is all of it, if one is
 * @param filter plainer SQL, for where false and null are alike
 */
record Value(
        String sql,
        Type type,
        boolean fixed,
        @Nullable Object constant,
        @Nullable Column column,
        @Nullable String filter)
        implements Meaning {
    Value {
        Translator.requireShort(sql.length());
    }

    /** One that may differ from row to row. */
    static Value varying(Type type, String sql) {
        return new Value(sql, type, false, null, null, null);
    }

    static Value literal(Type type, String sql, @Nullable Object constant) {
        return new Value(sql, type, true, constant, null, null);
    }

    static Value of(long number) {
        return literal(Type.LONG, "CAST(" + number + " AS BIGINT)", number);
    }

    /** DuckDB takes no NUL in a statement. */
    static Value of(String text) {
        String sql = SqlText.string(text);
        return literal(
                Type.STRING, text.indexOf(0) < 0 ? sql : "concat(" + sql.replace("\0", "', chr(0), '") + ")", text);
    }

    static Value absent(Type type) {
        return type == Type.STRING
                ? of("")
                : literal(type, "CAST(NULL AS " + (type == Type.DECIMAL ? "DECIMAL(1,0)" : type.sql) + ")", null);
    }

    /** See {@link Template}. */
    static Value of(Type type, String template, Value... arguments) {
        return of(type, template, List.of(arguments));
    }

    static Value of(Type type, String template, List<Value> arguments) {
        boolean fixed = arguments.stream().allMatch(Value::fixed) && !Template.isVolatile(template);
        return new Value("(" + Template.fill(template, arguments) + ")", type, fixed, null, null, null);
    }

    Value filteringBy(String plainer) {
        return new Value(sql, type, fixed, null, null, plainer);
    }

    String condition() {
        return filter == null ? sql : filter;
    }

    String literalText(String what) {
        if (constant instanceof String text) {
            return text;
        }
        throw Problem.invalid(what + " must be a string literal", "Write it out, or name it with let.");
    }

    long literalNumber(String what) {
        if (constant instanceof Long number && type.isNumber() && number >= 0) {
            return number;
        }
        throw Problem.invalid(what + " must be a literal integer, 0 or more", "Write it out, or name it with let.");
    }
}
