package io.streamhouse.sql.temporal;

import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Decimal;
import io.streamhouse.catalog.table.DataType.ListOf;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The type in which a query shows a column that has had several, so that no version is rounded or unreadable. */
public final class ShownTypes {
    /** In each, a type holds every value of those before it. */
    private static final List<List<DataType>> LADDERS = List.of(
            List.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT),
            List.of(Primitive.SMALLINT, Primitive.REAL, Primitive.DOUBLE),
            List.of(Primitive.INTEGER, Primitive.DOUBLE),
            List.of(Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMPTZ));

    private static final Map<DataType, Decimal> WHOLE_NUMBERS = Map.of(
            Primitive.SMALLINT,
            new Decimal(5, 0),
            Primitive.INTEGER,
            new Decimal(10, 0),
            Primitive.BIGINT,
            new Decimal(19, 0));

    private ShownTypes() {}

    /** For a column of the plan's schema. */
    public static DataType of(HistoryPlan plan, Column column) {
        DataType shown = column.type();
        for (TableSchema stored : storedSchemas(plan)) {
            int place = plan.placeOf(column, stored);
            shown = place < 0
                    ? shown
                    : holding(shown, stored.columns().get(place).type());
        }
        return shown;
    }

    /** Whether the table's present key tells apart the rows of every time, as it does if it has always been the key. */
    static boolean hasOneKey(HistoryPlan plan) {
        List<Column> key = plan.schema().keyColumns();
        return key.stream().allMatch(column -> of(plan, column).equals(column.type()))
                && storedSchemas(plan).stream().allMatch(stored -> {
                    Set<Integer> places = key.stream()
                            .map(column -> plan.placeOf(column, stored))
                            .collect(Collectors.toSet());
                    int beginning = stored.indexOf(VersionSchema.of(plan.schema())
                            .columns()
                            .get(VersionSchema.VALID_FROM)
                            .id());
                    return stored.key().stream().allMatch(place -> place == beginning || places.contains(place));
                });
    }

    private static List<TableSchema> storedSchemas(HistoryPlan plan) {
        return Stream.concat(
                        plan.volumes().stream().map(volume -> volume.snapshot().schema()),
                        plan.stretches().stream()
                                .map(stretch -> stretch.changes().generation().schema()))
                .toList();
    }

    private static DataType holding(DataType one, DataType other) {
        if (one.equals(other)) {
            return one;
        }
        if (one instanceof ListOf list && other instanceof ListOf otherList) {
            return new ListOf(holding(list.element(), otherList.element()));
        }
        for (List<DataType> ladder : LADDERS) {
            if (ladder.contains(one) && ladder.contains(other)) {
                return ladder.get(Math.max(ladder.indexOf(one), ladder.indexOf(other)));
            }
        }
        Decimal first = one instanceof Decimal decimal ? decimal : WHOLE_NUMBERS.get(one);
        Decimal second = other instanceof Decimal decimal ? decimal : WHOLE_NUMBERS.get(other);
        if (first == null || second == null) {
            return Primitive.VARCHAR;
        }
        int scale = Math.max(first.scale(), second.scale());
        int precision = scale + Math.max(first.precision() - first.scale(), second.precision() - second.scale());
        return precision <= Decimal.MAX_PRECISION ? new Decimal(precision, scale) : Primitive.VARCHAR;
    }
}
