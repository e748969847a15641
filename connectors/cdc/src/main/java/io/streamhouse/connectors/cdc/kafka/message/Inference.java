package io.streamhouse.connectors.cdc.kafka.message;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the types of columns that nobody has declared. */
final class Inference {
    private static final int LONG_DIGITS = 19;
    private static final DataType.Decimal WIDEST_WHOLE = new DataType.Decimal(DataType.Decimal.MAX_PRECISION, 0);
    private static final List<DataType> WHOLE =
            List.of(Primitive.SMALLINT, Primitive.INTEGER, Primitive.BIGINT, WIDEST_WHOLE);
    private static final List<DataType> FLOATING = List.of(Primitive.REAL, Primitive.DOUBLE);

    private Inference() {}

    /** A type that holds the field's value; null if there is neither a value nor a schema to go by. */
    static @Nullable DataType of(Field field) {
        Object json = field.json();
        if (field.type() != null) {
            return field.type().column();
        }
        if (json instanceof Numeral numeral) {
            List<DataType> candidates =
                    numeral.isSpeltWhole() ? List.of(Primitive.BIGINT, WIDEST_WHOLE) : List.of(Primitive.DOUBLE);
            return candidates.stream()
                    .filter(type -> holds(type, numeral))
                    .findFirst()
                    .orElse(Primitive.VARCHAR);
        }
        return json == null ? null : json instanceof Boolean ? Primitive.BOOLEAN : Primitive.VARCHAR;
    }

    /** A key's type can never change, so it starts wide. */
    static DataType forKey(DataType type) {
        return type == Primitive.SMALLINT || type == Primitive.INTEGER
                ? Primitive.BIGINT
                : type instanceof DataType.ListOf ? Primitive.VARCHAR : type;
    }

    /**
     * The type for a column that does not hold a field. Without a schema only a number changes a column, and only one of
     * numbers: anything else is more likely one bad message than a better guess.
     */
    static DataType wider(DataType present, Field field) {
        DataType wanted = of(field);
        boolean numbers = field.json() instanceof Numeral && (WHOLE.contains(present) || FLOATING.contains(present));
        if (wanted == null || (field.type() == null && !numbers)) {
            return present;
        }
        if (field.type() == null && FLOATING.contains(wanted)) {
            return present.equals(WIDEST_WHOLE) ? Primitive.VARCHAR : Primitive.DOUBLE;
        }
        return both(present, wanted);
    }

    private static DataType both(DataType left, DataType right) {
        if (left.equals(right)) {
            return left;
        }
        if (left instanceof DataType.ListOf one && right instanceof DataType.ListOf other) {
            return new DataType.ListOf(both(one.element(), other.element()));
        }
        for (List<DataType> ranks : List.of(WHOLE, FLOATING)) {
            if (ranks.contains(left) && ranks.contains(right)) {
                return ranks.get(Math.max(ranks.indexOf(left), ranks.indexOf(right)));
            }
        }
        if (asDecimal(left) instanceof DataType.Decimal one && asDecimal(right) instanceof DataType.Decimal other) {
            int scale = Math.max(one.scale(), other.scale());
            int precision = scale + Math.max(one.precision() - one.scale(), other.precision() - other.scale());
            return precision > DataType.Decimal.MAX_PRECISION
                    ? Primitive.VARCHAR
                    : new DataType.Decimal(precision, scale);
        }
        return Primitive.VARCHAR;
    }

    private static DataType asDecimal(DataType type) {
        return type instanceof Primitive && WHOLE.contains(type) ? new DataType.Decimal(LONG_DIGITS, 0) : type;
    }

    private static boolean holds(DataType type, Numeral numeral) {
        try {
            return Values.fit(numeral, type) != null;
        } catch (UnfitException e) {
            return false;
        }
    }
}
