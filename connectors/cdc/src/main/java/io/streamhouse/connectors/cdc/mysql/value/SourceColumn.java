package io.streamhouse.connectors.cdc.mysql.value;

import io.streamhouse.catalog.table.DataType;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A column as MySQL has it, and the type that it has here. What has no exact twin arrives as MySQL's own text.
 *
 * @param size an integer's bytes, a decimal's precision, a bit field's bits or a fixed binary string's length; otherwise 0
 * @param scale the digits after the point, of a decimal or a time
 * @param characterSet empty but for text, enums and sets
 * @param labels of an enum or a set, as {@code information_schema} spells them
 *
 * @param declared the type as MySQL spells it
 * @param length the most characters or bytes of a string
 * @param computed how the server makes up its values: empty, {@code auto_increment}, {@code default}, or a generated column's expression
 */
public record SourceColumn(
        String name,
        Family family,
        boolean unsigned,
        int size,
        int scale,
        String characterSet,
        List<String> labels,
        String declared,
        long length,
        boolean nullable,
        String computed) {
    /** What {@link #computed} is for a default that is an expression. */
    public static final String DEFAULT_EXPRESSION = "default";

    private static final DataType UNSIGNED_64 = new DataType.Decimal(20, 0);

    public DataType type() {
        return switch (family) {
            case INTEGER -> integer(size * Byte.SIZE + (unsigned ? 1 : 0));
            case YEAR -> DataType.Primitive.SMALLINT;
            case BIT -> size == 1 ? DataType.Primitive.BOOLEAN : integer(size + 1);
            case DECIMAL ->
                size <= DataType.Decimal.MAX_PRECISION ? new DataType.Decimal(size, scale) : DataType.Primitive.VARCHAR;
            case FLOAT -> DataType.Primitive.REAL;
            case DOUBLE -> DataType.Primitive.DOUBLE;
            case DATE -> DataType.Primitive.DATE;
            case DATETIME -> DataType.Primitive.TIMESTAMP;
            case TIMESTAMP -> DataType.Primitive.TIMESTAMPTZ;
            case TIME -> DataType.Primitive.TIME;
            case BINARY, GEOMETRY -> DataType.Primitive.BLOB;
            case TEXT, ENUM, SET, JSON -> DataType.Primitive.VARCHAR;
        };
    }

    private static DataType integer(int bits) {
        if (bits <= Integer.SIZE) {
            return bits <= Short.SIZE ? DataType.Primitive.SMALLINT : DataType.Primitive.INTEGER;
        }
        return bits <= Long.SIZE ? DataType.Primitive.BIGINT : UNSIGNED_64;
    }

    /** What a user should know about how its values arrive. */
    public Optional<String> notice(boolean inKey) {
        return Optional.ofNullable(
                switch (family) {
                    case DECIMAL ->
                        size <= DataType.Decimal.MAX_PRECISION
                                ? null
                                : "A decimal of more than 38 digits arrives as its exact text, which sorts as text: CAST it to DECIMAL(p, s) to compute with it.";
                    case DATE, DATETIME, TIMESTAMP -> inKey ? null : "A zero date (0000-00-00) arrives as NULL.";
                    case ENUM -> "An enum arrives as its labels, which sort as text.";
                    case SET -> "A set arrives as its labels, with commas between them.";
                    case JSON -> "JSON arrives as MySQL's text for it.";
                    case GEOMETRY -> "A geometry arrives as MySQL stores it: four bytes of SRID, then WKB.";
                    default -> null;
                });
    }

    /** Whether altering the earlier column into this one leaves every value as it is, in any SQL mode. */
    public boolean keepsValuesOf(SourceColumn earlier) {
        boolean sameComputing =
                computed.isEmpty() || computed.equals(DEFAULT_EXPRESSION) || computed.equals(earlier.computed);
        if (family != earlier.family
                || !sameComputing
                || (earlier.nullable && !nullable)
                || !characterSet.equals(earlier.characterSet)
                || IntStream.range(0, labels.size()).anyMatch(this::mayMisspell)) {
            return false;
        }
        return declared.equals(earlier.declared)
                || switch (family) {
                    case INTEGER ->
                        unsigned == earlier.unsigned ? size >= earlier.size : !unsigned && size > earlier.size;
                    case DECIMAL -> scale == earlier.scale && size >= earlier.size && (earlier.unsigned || !unsigned);
                    case TEXT, BINARY -> length >= earlier.length && isVarying() && earlier.isVarying();
                    case ENUM, SET -> Collections.indexOfSubList(labels, earlier.labels) == 0;
                    default -> false;
                };
    }

    private boolean isVarying() {
        return declared.startsWith("var") || declared.endsWith("text") || declared.endsWith("blob");
    }

    /** Whether {@code information_schema}, which has only three bytes for a character, may have put a ? for one. */
    public boolean mayMisspell(int label) {
        return labels.get(label).contains("?");
    }
}
