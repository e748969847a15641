package io.streamhouse.sql.kql;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** KQL's types, each with the type that holds it in DuckDB. */
enum Type {
    BOOL("BOOLEAN", "SByte"),
    INT("INTEGER", "Int32"),
    LONG("BIGINT", "Int64"),
    /** A value keeps its own precision and scale. These are for conversions. */
    DECIMAL("DECIMAL(38,10)", "Data.SqlTypes.SqlDecimal"),
    REAL("DOUBLE", "Double"),
    /** Never null. */
    STRING("VARCHAR", "String"),
    /** In UTC. */
    DATETIME("TIMESTAMP", "DateTime"),
    /** In ticks of 100 nanoseconds. */
    TIMESPAN("BIGINT", "TimeSpan"),
    GUID("UUID", "Guid"),
    /** Null is SQL's or JSON's. */
    DYNAMIC("JSON", "Object");

    final String sql;

    /** As {@code getschema} names it. */
    final String dotNet;

    Type(String sql, String dotNet) {
        this.dotNet = dotNet;
        this.sql = sql;
    }

    static Type named(String name) {
        return switch (name) {
            case "boolean" -> BOOL;
            case "double" -> REAL;
            case "date" -> DATETIME;
            case "time" -> TIMESPAN;
            default ->
                Stream.of(values())
                        .filter(type -> type.toString().equals(name))
                        .findAny()
                        .orElseThrow(() -> Problem.invalid(
                                "there is no type " + Problem.shown(name), "The types are " + List.of(values()) + "."));
        };
    }

    boolean isNumber() {
        return this == INT || this == LONG || this == DECIMAL || this == REAL;
    }

    /** Whether each value is also one of the other type. */
    boolean widensTo(Type other) {
        return this == other || (isNumber() && other.isNumber() && compareTo(other) < 0);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
