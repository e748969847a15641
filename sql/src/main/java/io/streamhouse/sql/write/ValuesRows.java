package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Expression;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of {@code VALUES}. Literals need no query; the other expressions are computed many at a time, each in a column of its own. */
final class ValuesRows implements RowSource {
    private static final int MOST_COMPUTED = 500;

    private final NativeTable table;
    private final List<Integer> columns;
    private final List<List<Expression>> rows;
    private final Queries queries;
    private final Deque<Optional<Object>> computed = new ArrayDeque<>();
    private int taken;

    ValuesRows(NativeTable table, List<Integer> columns, List<List<Expression>> rows, Queries queries) {
        this.table = table;
        this.columns = columns;
        this.rows = rows;
        this.queries = queries;
        for (int at = 0; at < rows.size(); at++) {
            Gathering.requireWidth("Row " + (at + 1), rows.get(at).size(), table, columns);
        }
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        if (taken == rows.size()) {
            return null;
        }
        @Nullable Object[] values = new Object[columns.size()];
        for (int at = 0; at < values.length; at++) {
            Expression expression = expression(taken, at);
            Object value = expression.literal();
            if (expression.kind() == Expression.Kind.COMPUTED) {
                if (computed.isEmpty()) {
                    compute();
                }
                value = computed.remove().orElse(null);
            }
            values[at] = table.cast(columns.get(at), value, taken + 1L);
        }
        taken++;
        return values;
    }

    @Override
    public long place() {
        return taken;
    }

    private Expression expression(int row, int at) {
        return Gathering.orDefault(rows.get(row).get(at), table, columns.get(at));
    }

    private void compute() {
        List<String> selected = new ArrayList<>();
        for (int row = taken; row < rows.size() && selected.size() < MOST_COMPUTED; row++) {
            for (int at = 0; at < columns.size(); at++) {
                Expression expression = expression(row, at);
                if (expression.kind() == Expression.Kind.COMPUTED) {
                    selected.add("(" + expression.sql() + ")");
                }
            }
        }
        try (Result result = queries.open("SELECT " + String.join(", ", selected))) {
            @Nullable Object[] values = result.next();
            if (values == null || values.length != selected.size() || result.next() != null) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "An expression in VALUES does not give one value",
                        "For many rows, write INSERT INTO ... SELECT.");
            }
            Arrays.stream(values).forEach(value -> computed.add(Optional.ofNullable(value)));
        }
    }
}
