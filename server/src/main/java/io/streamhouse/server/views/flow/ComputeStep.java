package io.streamhouse.server.views.flow;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.view.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Filters rows and computes their columns, a batch at a time. */
final class ComputeStep implements Step {
    private static final long BATCH_BYTES = 1 << 20;

    private final Calculator calculator;
    private final Step next;
    private final String query;
    private final List<DataType> given;
    private final List<DataType> wanted;
    private final List<@Nullable Object[]> batch = new ArrayList<>();
    private long bytes;

    private ComputeStep(Plan.Compute plan, Calculator calculator, Step next) {
        this.calculator = calculator;
        this.next = next;
        given = withWeight(plan.input().types());
        wanted = withWeight(plan.types());
        List<Plan.Slot> input = plan.input().slots();
        String results = IntStream.range(0, plan.slots().size())
                .mapToObj(at -> "CAST(" + plan.expressions().get(at) + " AS "
                        + wanted.get(at).sql() + ") AS r" + at + ", ")
                .collect(Collectors.joining());
        String typed = IntStream.range(0, input.size())
                .mapToObj(at -> "CAST(c" + at + " AS " + input.get(at).type() + ") AS c" + at + ", ")
                .collect(Collectors.joining());
        query = "SELECT " + results + "weight FROM (SELECT " + typed + "c" + input.size() + " AS weight FROM "
                + Calculator.GIVEN + ")" + (plan.filter() == null ? "" : " WHERE " + plan.filter());
    }

    /** One that only picks columns and counts rows needs no DuckDB. */
    static Step of(Plan.Compute plan, Calculator calculator, Step next) {
        if (plan.filter() != null || !plan.expressions().stream().allMatch(each -> each.matches("c\\d+|true"))) {
            return new ComputeStep(plan, calculator, next);
        }
        int[] places = plan.expressions().stream()
                .mapToInt(each -> each.equals("true") ? -1 : Integer.parseInt(each.substring(1)))
                .toArray();
        return (row, weight) -> next.accept(
                Arrays.stream(places)
                        .mapToObj(place -> place < 0 ? (Object) true : row[place])
                        .toArray(),
                weight);
    }

    private static List<DataType> withWeight(List<DataType> types) {
        return Stream.concat(types.stream(), Stream.of(DataType.Primitive.BIGINT))
                .toList();
    }

    @Override
    public void accept(@Nullable Object[] row, long weight) {
        batch.add(Rows.joined(row, new Object[] {weight}));
        bytes += Rows.size(row);
        if (bytes >= BATCH_BYTES) {
            flush();
        }
    }

    @Override
    public void flush() {
        if (batch.isEmpty()) {
            return;
        }
        List<@Nullable Object[]> results = calculator.rows(given, batch, query, wanted);
        batch.clear();
        bytes = 0;
        for (@Nullable Object[] result : results) {
            next.accept(Arrays.copyOf(result, result.length - 1), (Long) requireNonNull(result[result.length - 1]));
        }
    }
}
