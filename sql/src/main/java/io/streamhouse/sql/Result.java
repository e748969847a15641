package io.streamhouse.sql;

import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Tier;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a statement, read once and by one thread. It holds resources until it is closed. */
public interface Result extends AutoCloseable {
    /** A column, with the SQL spelling of its type. */
    record Field(String name, String type) {}

    List<Field> columns();

    /**
     * The next row, or null after the last. A value is null, a {@code Boolean}, a {@code Number}, a {@code String}, a
     * {@code byte[]}, or a {@code List} or {@code Map} of values. Dates, times and intervals are ISO 8601 text.
     *
     * @throws StreamhouseException if the statement fails part of the way
     */
    @Nullable
    Object @Nullable [] next();

    /** The hottest tier read, or null if no table was. */
    default @Nullable Tier tier() {
        return null;
    }

    /** The time of the oldest cut read, or null if no table was. */
    default @Nullable Instant asOf() {
        return null;
    }

    /** How each table was read. */
    default List<ReadPlan> plans() {
        return List.of();
    }

    @Override
    void close();

    /** Turns a value as {@link DataType} describes it into one as {@link #next} gives it. */
    static @Nullable Object present(DataType type, @Nullable Object value) {
        return ValueText.present(type, value);
    }

    /** No columns and no rows. */
    static Result empty() {
        return of(List.of(), List.of());
    }

    /** Rows that are already in memory, with values as {@link DataType} describes. */
    static Result of(List<Column> columns, List<@Nullable Object[]> rows) {
        return new FixedResult(columns, rows);
    }

    static Result of(SystemTable table) {
        return of(table.columns(), table.rows());
    }
}
