package io.streamhouse.e2e.random;

import java.util.List;
import java.util.function.Function;

/**
 * A type that columns are drawn from.
 *
 * @param sql as the source's catalog spells it
 * @param here the types that the manual allows for it in Streamhouse, between bars
 * @param literal draws a value, as SQL
 * @param read selects a column of it, given for {@code %s}, in the source
 * @param wider the types that hold all its values
 */
record SourceType(
        String sql,
        String here,
        Form form,
        Function<Dice, String> literal,
        String read,
        boolean keyable,
        List<String> wider) {
    SourceType(String sql, String here, Form form, Function<Dice, String> literal) {
        this(sql, here, form, literal, "%s", true, List.of());
    }

    SourceType readAs(String expression) {
        return new SourceType(sql, here, form, literal, expression, keyable, wider);
    }

    boolean generated() {
        return sql.contains(" AS ");
    }

    SourceType neverKey() {
        return new SourceType(sql, here, form, literal, read, false, wider);
    }

    SourceType widensTo(String... types) {
        return new SourceType(sql, here, form, literal, read, keyable, List.of(types));
    }
}
