package io.streamhouse.sql.write;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Expression;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills columns of new rows with their defaults. Each row has a value of its own, as {@code uuid()} needs. */
final class Defaults implements Consumer<@Nullable Object[]> {
    private static final int MOST_ROWS = 8192;
    private static final int GROWTH = 8;

    private final NativeTable table;
    private final Queries queries;
    private final Map<Integer, Object> constants = new HashMap<>();
    private final List<Integer> computed = new ArrayList<>();
    private final Deque<@Nullable Object[]> ahead = new ArrayDeque<>();
    private int nextRows = 1;

    Defaults(NativeTable table, IntPredicate columns, Queries queries) {
        this.table = table;
        this.queries = queries;
        IntStream.range(0, table.rules().size()).filter(columns).forEach(index -> {
            Expression value = table.rules().get(index).defaultValue();
            Object constant = table.cast(index, value.literal(), 0);
            if (constant != null) {
                constants.put(index, constant);
            } else if (value.kind() == Expression.Kind.COMPUTED) {
                computed.add(index);
            }
        });
    }

    @Override
    public void accept(@Nullable Object[] row) {
        constants.forEach((index, value) -> row[index] = value);
        if (computed.isEmpty()) {
            return;
        }
        if (ahead.isEmpty()) {
            compute();
        }
        @Nullable Object[] values = ahead.remove();
        for (int at = 0; at < values.length; at++) {
            row[computed.get(at)] = table.cast(computed.get(at), values[at], 0);
        }
    }

    /** The defaults for so many rows, from one query, within which the clock stands still. */
    List<@Nullable Object[]> sample(int rows) {
        nextRows = rows;
        List<@Nullable Object[]> sample = Stream.<@Nullable Object[]>generate(
                        () -> new Object[table.schema().columns().size()])
                .limit(rows)
                .toList();
        sample.forEach(this);
        return sample;
    }

    private void compute() {
        String query = computed.stream()
                .map(index -> "(" + table.rules().get(index).byDefault() + ")")
                .collect(Collectors.joining(", ", "SELECT ", " FROM range(" + nextRows + ")"));
        try (Result result = queries.open(query)) {
            for (@Nullable Object[] values = result.next(); values != null; values = result.next()) {
                ahead.add(values);
            }
            if (ahead.size() != nextRows || result.columns().size() != computed.size()) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "A default must be one value for each row",
                        "Use a constant, or a function such as now().");
            }
        }
        nextRows = Math.min(nextRows * GROWTH, MOST_ROWS);
    }
}
