package io.streamhouse.sql.view;

import io.streamhouse.catalog.table.Column;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A column of a table that the values of a plan's column are made from. One that only decides which rows there are is none.
 *
 * @param column as the scan has it
 */
public record Ancestry(long tableId, Column column) {
    /** It also matches inside a string, which at worst names a column too many. */
    private static final Pattern PLACE = Pattern.compile("\\bc(\\d{1,9})\\b");

    public static Set<Ancestry> of(Plan plan, int place) {
        return stream(plan, place).collect(Collectors.toSet());
    }

    private static Stream<Ancestry> stream(Plan plan, int place) {
        if (plan instanceof Plan.Scan scan) {
            return Stream.of(new Ancestry(scan.tableId(), scan.columns().get(place)));
        }
        if (plan instanceof Plan.Compute compute) {
            return PLACE.matcher(compute.expressions().get(place))
                    .results()
                    .map(match -> Integer.parseInt(match.group(1)))
                    .filter(at -> at < compute.input().slots().size())
                    .distinct()
                    .flatMap(at -> stream(compute.input(), at));
        }
        if (plan instanceof Plan.Aggregate aggregate) {
            int keys = aggregate.keys();
            return stream(
                    aggregate.input(),
                    place < keys ? place : aggregate.calls().get(place - keys).column());
        }
        if (plan instanceof Plan.Join join) {
            int width = join.left().slots().size() - join.keys();
            return place < width ? stream(join.left(), place) : stream(join.right(), place - width);
        }
        return plan.inputs().stream().flatMap(input -> stream(input, place));
    }
}
