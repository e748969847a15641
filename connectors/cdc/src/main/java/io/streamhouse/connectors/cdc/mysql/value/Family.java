package io.streamhouse.connectors.cdc.mysql.value;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The kinds of MySQL's types. Each says which class holds a <i>cell</i>: a value as both the copy and the log give it. */
public enum Family {
    /** {@link Long}; an unsigned one has its bits. */
    INTEGER(
            "tinyint smallint mediumint int bigint",
            ColumnType.TINY,
            ColumnType.SHORT,
            ColumnType.INT24,
            ColumnType.LONG,
            ColumnType.LONGLONG),
    /** {@link Long}. */
    YEAR("year", ColumnType.YEAR),
    /** {@link Long}, unsigned. */
    BIT("bit", ColumnType.BIT),
    /** {@link java.math.BigDecimal}. */
    DECIMAL("decimal", ColumnType.NEWDECIMAL),
    /** {@link Float}. */
    FLOAT("float", ColumnType.FLOAT),
    /** {@link Double}. */
    DOUBLE("double", ColumnType.DOUBLE),
    /** {@link Moment}. */
    DATE("date", ColumnType.DATE),
    /** {@link Moment}. */
    DATETIME("datetime", ColumnType.DATETIME_V2),
    /** {@link Moment}, in UTC. */
    TIMESTAMP("timestamp", ColumnType.TIMESTAMP_V2),
    /** {@link Long}: microseconds, which may be negative or more than a day. */
    TIME("time", ColumnType.TIME_V2),
    /** {@code byte[]}, in the column's character set. */
    TEXT("char varchar tinytext text mediumtext longtext", ColumnType.STRING, ColumnType.VARCHAR, ColumnType.BLOB),
    /** {@code byte[]}. */
    BINARY(
            "binary varbinary tinyblob blob mediumblob longblob vector",
            ColumnType.STRING,
            ColumnType.VARCHAR,
            ColumnType.BLOB,
            ColumnType.VECTOR),
    /** {@code byte[]}. */
    GEOMETRY(
            "geometry point linestring polygon multipoint multilinestring multipolygon geomcollection geometrycollection",
            ColumnType.GEOMETRY),
    /** {@link Long}: the label's number, from 1. */
    ENUM("enum", ColumnType.ENUM),
    /** {@link Long}: a bit for each label. */
    SET("set", ColumnType.SET),
    /** {@link String}. */
    JSON("json", ColumnType.JSON);

    private final String names;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<ColumnType> logged;

    Family(String names, ColumnType... logged) {
        this.names = " " + names + " ";
        this.logged = Set.of(logged);
    }

    /** By the type's name in {@code information_schema}. */
    public static Optional<Family> of(String name) {
        return Stream.of(values())
                .filter(family -> family.names.contains(" " + name + " "))
                .findAny();
    }

    public boolean isLoggedAs(ColumnType type) {
        return logged.contains(type);
    }
}
