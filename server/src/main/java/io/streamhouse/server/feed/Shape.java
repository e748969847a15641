package io.streamhouse.server.feed;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.history.Lineage;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one of a table's schemas, present or past, into those that a reader has asked for. */
final class Shape {
    private final List<Column> columns;
    private final int[] places;
    private final @Nullable Object[] initials;

    private Shape(TableName table, List<Column> present, List<Column> wanted, TableSchema stored, Lineage lineage) {
        columns = wanted;
        places =
                present.stream().mapToInt(each -> lineage.placeOf(each, stored)).toArray();
        initials = present.stream().map(Column::initialValue).toArray();
        for (int index = 0; index < places.length; index++) {
            DataType type = wanted.get(index).type();
            if (places[index] >= 0 && !fits(stored.columns().get(places[index]).type(), type)) {
                throw new StreamhouseException(
                        ErrorCode.SCHEMA_CHANGED,
                        "Column " + present.get(index).name() + " of " + table + " was "
                                + stored.columns().get(places[index]).type().sql()
                                + " at an earlier time, and is read as " + type.sql(),
                        "Start from a time after the change, or from a snapshot.");
            }
        }
    }

    /** The columns asked for, from rows of the stored schema. */
    static Shape of(ReadPlan plan, List<Column> wanted, TableSchema stored, Lineage lineage) {
        return new Shape(plan.table().name(), find(plan, wanted), wanted, stored, lineage);
    }

    /** The present key, from rows of a stored schema that must have had the same. */
    static Shape keyOf(ReadPlan plan, TableSchema stored, List<Integer> storedKey, Lineage lineage) {
        List<Column> key = plan.schema().keyColumns();
        if (!key.stream().map(each -> lineage.placeOf(each, stored)).toList().equals(storedKey)) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_CHANGED,
                    "The key of " + plan.table().name() + " has changed",
                    "Start from a time after the change, or from a snapshot.");
        }
        return new Shape(plan.table().name(), key, key, stored, lineage);
    }

    /** The table's present columns for those asked for. Fails if one is gone or no longer fits. */
    static List<Column> find(ReadPlan plan, List<Column> wanted) {
        return wanted.stream()
                .map(each -> find(plan.table().name(), plan.schema(), each))
                .toList();
    }

    private static Column find(TableName table, TableSchema schema, Column wanted) {
        int place = schema.indexOf(wanted.id());
        // A copy gives a column another id if it has another type.
        Column present = place >= 0
                ? schema.columns().get(place)
                : schema.columns().stream()
                        .filter(each -> each.name().equals(wanted.name())
                                && !each.type().equals(wanted.type()))
                        .findAny()
                        .orElseThrow(() -> new StreamhouseException(
                                ErrorCode.COLUMN_NOT_FOUND,
                                "Column " + wanted.name() + " has been dropped from " + table,
                                "Make what reads it again, with the table's present columns."));
        if (place < 0 || !fits(present.type(), wanted.type())) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_CHANGED,
                    "Column " + present.name() + " of " + table + " is now "
                            + present.type().sql() + ", and is read as "
                            + wanted.type().sql(),
                    "Make what reads it again, with the table's present columns.");
        }
        return present;
    }

    private static boolean fits(DataType stored, DataType wanted) {
        return stored.equals(wanted) || Evolution.widens(stored, wanted);
    }

    @Nullable
    Object[] apply(@Nullable Object[] row) {
        @Nullable Object[] shaped = new Object[places.length];
        for (int index = 0; index < shaped.length; index++) {
            shaped[index] = Evolution.widen(
                    places[index] < 0 ? initials[index] : row[places[index]],
                    columns.get(index).type());
        }
        return shaped;
    }
}
