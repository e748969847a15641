package io.streamhouse.server.postgres;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The type of a column or a parameter, as Postgres knows it.
 *
 * @param modifier the precision and scale of a numeric, packed as in Postgres, or -1
 */
record PgType(Base base, boolean array, int modifier) {
    static final PgType TEXT = new PgType(Base.TEXT, false, -1);
    private static final Pattern LIST = Pattern.compile("(.*)\\[\\d*]", Pattern.DOTALL);
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+), ?(\\d+)\\)");

    /** The types that are not arrays. Each is named as in {@code pg_type}. */
    enum Base {
        BOOL(16, 1000, 1, "boolean", "BOOLEAN"),
        BYTEA(17, 1001, -1, "bytea", "BLOB"),
        NAME(19, 1003, 64, "name", "VARCHAR"),
        INT8(20, 1016, 8, "bigint", "BIGINT"),
        INT2(21, 1005, 2, "smallint", "SMALLINT"),
        INT4(23, 1007, 4, "integer", "INTEGER"),
        TEXT(25, 1009, -1, "text", "VARCHAR"),
        OID(26, 1028, 4, "oid", "BIGINT"),
        JSON(114, 199, -1, "json", "JSON"),
        FLOAT4(700, 1021, 4, "real", "REAL"),
        FLOAT8(701, 1022, 8, "double precision", "DOUBLE"),
        BPCHAR(1042, 1014, -1, "character", "VARCHAR"),
        VARCHAR(1043, 1015, -1, "character varying", "VARCHAR"),
        DATE(1082, 1182, 4, "date", "DATE"),
        TIME(1083, 1183, 8, "time without time zone", "TIME"),
        TIMESTAMP(1114, 1115, 8, "timestamp without time zone", "TIMESTAMP"),
        TIMESTAMPTZ(1184, 1185, 8, "timestamp with time zone", "TIMESTAMPTZ"),
        INTERVAL(1186, 1187, 16, "interval", "INTERVAL"),
        NUMERIC(1700, 1231, -1, "numeric", "DECIMAL"),
        UUID(2950, 2951, 16, "uuid", "UUID"),
        JSONB(3802, 3807, -1, "jsonb", "JSON");

        final int oid;
        final int arrayOid;
        final int bytes;
        final String spelling;
        /** The type that holds its values in a query. */
        final String ours;

        Base(int oid, int arrayOid, int bytes, String spelling, String ours) {
            this.oid = oid;
            this.arrayOid = arrayOid;
            this.bytes = bytes;
            this.spelling = spelling;
            this.ours = ours;
        }
    }

    /** From the SQL spelling of a result's column. What has no like in Postgres is JSON if it has parts, and else text. */
    static PgType of(String sql) {
        Matcher list = LIST.matcher(sql);
        if (list.matches()) {
            PgType element = of(list.group(1));
            return element.array || element.base == Base.JSON
                    ? new PgType(Base.JSON, false, -1)
                    : new PgType(element.base, true, element.modifier);
        }
        Matcher decimal = DECIMAL.matcher(sql);
        if (decimal.matches()) {
            return new PgType(
                    Base.NUMERIC,
                    false,
                    (Integer.parseInt(decimal.group(1)) << 16 | Integer.parseInt(decimal.group(2))) + 4);
        }
        Base base =
                switch (sql.replaceFirst("(?s)\\(.*", "")) {
                    case "BOOLEAN" -> Base.BOOL;
                    case "BLOB" -> Base.BYTEA;
                    case "TINYINT", "UTINYINT", "SMALLINT" -> Base.INT2;
                    case "USMALLINT", "INTEGER" -> Base.INT4;
                    case "UINTEGER", "BIGINT" -> Base.INT8;
                    case "UBIGINT", "HUGEINT", "UHUGEINT" -> Base.NUMERIC;
                    case "REAL" -> Base.FLOAT4;
                    case "DOUBLE" -> Base.FLOAT8;
                    case "DATE" -> Base.DATE;
                    case "TIME" -> Base.TIME;
                    case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> Base.TIMESTAMP;
                    case "TIMESTAMPTZ" -> Base.TIMESTAMPTZ;
                    case "INTERVAL" -> Base.INTERVAL;
                    case "UUID" -> Base.UUID;
                    case "JSON", "STRUCT", "MAP" -> Base.JSON;
                    default -> Base.TEXT;
                };
        return new PgType(base, false, -1);
    }

    static List<PgType> all() {
        return Arrays.stream(Base.values())
                .flatMap(base -> Stream.of(new PgType(base, false, -1), new PgType(base, true, -1)))
                .toList();
    }

    static Optional<PgType> withOid(int oid) {
        return all().stream().filter(type -> type.oid() == oid).findFirst();
    }

    int oid() {
        return array ? base.arrayOid : base.oid;
    }

    int bytes() {
        return array ? -1 : base.bytes;
    }

    String name() {
        return (array ? "_" : "") + base.name().toLowerCase(Locale.ROOT);
    }

    String spelling() {
        return base.spelling + (array ? "[]" : "");
    }

    PgType element() {
        return new PgType(base, false, modifier);
    }
}
