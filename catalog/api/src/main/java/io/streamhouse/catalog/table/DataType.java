package io.streamhouse.catalog.table;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** A column's type. Each says which Java class holds its values; NULL is {@code null}. */
public sealed interface DataType {
    /** The SQL spelling, which is also the stored one. */
    @JsonValue
    String sql();

    @JsonCreator
    static DataType parse(String sql) {
        if (sql.endsWith("[]")) {
            return new ListOf(parse(sql.substring(0, sql.length() - 2)));
        }
        if (sql.startsWith("DECIMAL(")) {
            int comma = sql.indexOf(',');
            return new Decimal(
                    Integer.parseInt(sql.substring("DECIMAL(".length(), comma)),
                    Integer.parseInt(sql.substring(comma + 1, sql.length() - 1)));
        }
        return Primitive.valueOf(sql);
    }

    /** The types without parameters. */
    enum Primitive implements DataType {
        /** {@link Boolean}. */
        BOOLEAN,
        /** {@link Integer}, within 16 bits. */
        SMALLINT,
        /** {@link Integer}. */
        INTEGER,
        /** {@link Long}. */
        BIGINT,
        /** {@link Float}. */
        REAL,
        /** {@link Double}. */
        DOUBLE,
        /** {@link String}. */
        VARCHAR,
        /** {@code byte[]}. */
        BLOB,
        /** {@link java.util.UUID}. */
        UUID,
        /** {@link Integer}: days since 1970, proleptic Gregorian; plus or minus {@code Integer.MAX_VALUE} is infinity. */
        DATE,
        /** {@link Long}: microseconds since midnight. */
        TIME,
        /** {@link Long}: microseconds since 1970; plus or minus {@code Long.MAX_VALUE} is infinity. */
        TIMESTAMP,
        /** As {@link #TIMESTAMP}, in UTC. */
        TIMESTAMPTZ;

        @Override
        public String sql() {
            return name();
        }
    }

    /** {@link java.math.BigDecimal}, at exactly this scale. */
    record Decimal(int precision, int scale) implements DataType {
        public static final int MAX_PRECISION = 38;

        public Decimal {
            if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
                throw new IllegalArgumentException("no such type: DECIMAL(" + precision + "," + scale + ")");
            }
        }

        @Override
        public String sql() {
            return "DECIMAL(" + precision + "," + scale + ")";
        }
    }

    /** {@link java.util.List}, whose elements may be NULL but not lists. */
    record ListOf(DataType element) implements DataType {
        public ListOf {
            if (element instanceof ListOf) {
                throw new IllegalArgumentException("lists do not nest");
            }
        }

        @Override
        public String sql() {
            return element.sql() + "[]";
        }
    }
}
