package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.util.Locale;
import java.util.Optional;

/** The spellings of column types. One that we lack stands for the nearest that holds all its values. */
public final class TypeNames {
    private static final String TYPES = "The types are BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DECIMAL(p, s),"
            + " VARCHAR, BLOB, UUID, DATE, TIME, TIMESTAMP and TIMESTAMPTZ, and lists of one, such as INTEGER[].";
    private static final DataType.Decimal PLAIN_DECIMAL = new DataType.Decimal(18, 3);
    private static final int UNSIGNED_LONG_DIGITS = 20;
    private static final int MOST_DIGITS = 9;

    private TypeNames() {}

    /** The type for a column of a query's result, if there is one. */
    public static Optional<DataType> ofResult(String name) {
        if (name.equals("\"NULL\"") || name.equals("NULL") || name.startsWith("ENUM")) {
            return Optional.of(name.endsWith("[]") ? new DataType.ListOf(Primitive.VARCHAR) : Primitive.VARCHAR);
        }
        try {
            Cursor cursor = new Cursor(name, 1, 1);
            return Optional.of(read(cursor)).filter(type -> cursor.atStatementEnd());
        } catch (StreamhouseException unknown) {
            return Optional.empty();
        }
    }

    static DataType read(Cursor cursor) {
        DataType element = element(cursor);
        if (!cursor.accept("[")) {
            return element;
        }
        if (cursor.peek().kind() == Token.Kind.NUMBER) {
            cursor.take();
        }
        cursor.expect("]");
        if (cursor.sees("[")) {
            throw wrong(cursor, cursor.peek(), "lists do not nest");
        }
        return new DataType.ListOf(element);
    }

    private static DataType element(Cursor cursor) {
        Token first = cursor.peek();
        String name = cursor.name("a type").toUpperCase(Locale.ROOT);
        return switch (name) {
            case "BOOLEAN", "BOOL" -> Primitive.BOOLEAN;
            case "SMALLINT", "INT2", "TINYINT", "UTINYINT" -> Primitive.SMALLINT;
            case "INTEGER", "INT", "INT4", "USMALLINT" -> Primitive.INTEGER;
            case "BIGINT", "INT8", "LONG", "UINTEGER" -> Primitive.BIGINT;
            case "UBIGINT" -> new DataType.Decimal(UNSIGNED_LONG_DIGITS, 0);
            case "HUGEINT", "UHUGEINT" -> new DataType.Decimal(DataType.Decimal.MAX_PRECISION, 0);
            case "REAL", "FLOAT4" -> Primitive.REAL;
            case "DOUBLE", "FLOAT8", "FLOAT" -> {
                cursor.accept("PRECISION");
                yield sized(cursor, Primitive.DOUBLE);
            }
            case "DECIMAL", "NUMERIC" -> decimal(cursor, first);
            case "VARCHAR", "TEXT", "STRING", "CHAR", "CHARACTER", "JSON", "JSONB" -> {
                cursor.accept("VARYING");
                yield sized(cursor, Primitive.VARCHAR);
            }
            case "BLOB", "BYTEA", "BYTES", "BINARY", "VARBINARY" -> sized(cursor, Primitive.BLOB);
            case "UUID" -> Primitive.UUID;
            case "DATE" -> Primitive.DATE;
            case "TIME", "TIME_NS" -> withoutZone(cursor, sized(cursor, Primitive.TIME));
            case "TIMESTAMP", "DATETIME", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> {
                DataType plain = sized(cursor, Primitive.TIMESTAMP);
                yield cursor.accept("WITH", "TIME", "ZONE") ? Primitive.TIMESTAMPTZ : withoutZone(cursor, plain);
            }
            case "TIMESTAMPTZ" -> sized(cursor, Primitive.TIMESTAMPTZ);
            default -> throw wrong(cursor, first, "a column cannot have this type");
        };
    }

    private static DataType withoutZone(Cursor cursor, DataType type) {
        cursor.accept("WITHOUT", "TIME", "ZONE");
        return type;
    }

    /** A length or a precision is read and limits nothing, so no value is cut to it. */
    private static DataType sized(Cursor cursor, DataType type) {
        if (cursor.accept("(")) {
            number(cursor);
            cursor.expect(")");
        }
        return type;
    }

    private static DataType decimal(Cursor cursor, Token first) {
        if (!cursor.accept("(")) {
            return PLAIN_DECIMAL;
        }
        int precision = number(cursor);
        int scale = cursor.accept(",") ? number(cursor) : 0;
        cursor.expect(")");
        if (precision < 1 || precision > DataType.Decimal.MAX_PRECISION || scale > precision) {
            throw wrong(cursor, first, "a decimal has from 1 to 38 digits, and no more than those after the point");
        }
        return new DataType.Decimal(precision, scale);
    }

    private static int number(Cursor cursor) {
        String digits = cursor.peek().value();
        if (cursor.peek().kind() != Token.Kind.NUMBER || digits.contains(".") || digits.length() > MOST_DIGITS) {
            throw cursor.expected("a small whole number");
        }
        return Integer.parseInt(cursor.take().value());
    }

    private static StreamhouseException wrong(Cursor cursor, Token at, String problem) {
        cursor.hint(TYPES);
        return cursor.error(at, problem);
    }
}
