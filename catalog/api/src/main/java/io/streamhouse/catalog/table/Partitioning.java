package io.streamhouse.catalog.table;

import java.util.Locale;

/** Splits a lake table's files by a function of one column. */
public record Partitioning(Transform transform, String column) {
    /** The function. All but {@code IDENTITY} take a date or a timestamp. */
    public enum Transform {
        IDENTITY,
        YEAR,
        MONTH,
        DAY
    }

    /** Whether the schema has the column, with a type that this can be computed from. */
    public boolean fits(TableSchema schema) {
        return schema.columns().stream().anyMatch(each -> each.name().equals(column) && takes(each.type()));
    }

    private boolean takes(DataType type) {
        if (!(type instanceof DataType.Primitive primitive)) {
            return false;
        }
        return switch (primitive) {
            case DATE -> true;
            case TIMESTAMP, TIMESTAMPTZ -> transform != Transform.IDENTITY;
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, VARCHAR -> transform == Transform.IDENTITY;
            default -> false;
        };
    }

    @Override
    public String toString() {
        return transform == Transform.IDENTITY
                ? column
                : transform.name().toLowerCase(Locale.ROOT) + "(" + column + ")";
    }
}
