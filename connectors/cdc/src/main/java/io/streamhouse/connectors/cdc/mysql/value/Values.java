package io.streamhouse.connectors.cdc.mysql.value;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.connectors.cdc.capture.UnfitValueException;
import io.streamhouse.storage.cut.DivergedException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The one mapping from {@linkplain Family cells} to values here, for the copy and the log alike. */
public final class Values {
    /** Throws {@link UnfitValueException} for a value that the type cannot hold. */
    public interface Converter {
        @Nullable
        Object convert(Object cell);
    }

    private Values() {}

    /**
     * For one column.
     *
     * @param asText whether it arrives as MySQL's text, in place of its own type
     * @param spellings the true labels, by index, among those that the column may misspell
     */
    public static Converter of(
            SourceColumn column,
            boolean asText,
            boolean inKey,
            Map<Integer, String> spellings,
            CharacterSet characters) {
        int scale = column.scale();
        return switch (column.family()) {
            case INTEGER, YEAR, BIT -> integer(column.type());
            case DECIMAL ->
                column.type() instanceof DataType.Decimal
                        ? cell -> ((BigDecimal) cell).setScale(scale)
                        : cell -> ((BigDecimal) cell).setScale(scale).toPlainString();
            case FLOAT, DOUBLE, BINARY, GEOMETRY, JSON -> cell -> cell;
            case TEXT -> cell -> characters.decode((byte[]) cell);
            case DATE -> asText ? cell -> ((Moment) cell).dateText() : dated(inKey, Moment::epochDay);
            case DATETIME, TIMESTAMP ->
                asText
                        ? cell -> ((Moment) cell).text(scale)
                        : dated(inKey, moment -> moment.epochDay() * Moment.DAY_MICROS + moment.microsOfDay());
            case TIME -> asText ? cell -> Moment.timeText((Long) cell, scale) : Values::timeOfDay;
            // Number 0 is what MySQL stores for a label that the enum does not have.
            case ENUM -> cell -> (Long) cell == 0 ? "" : label(column, spellings, ((Long) cell).intValue() - 1);
            case SET -> cell -> set(column, spellings, (Long) cell);
        };
    }

    private static Converter integer(DataType type) {
        if (type instanceof DataType.Decimal) {
            return cell -> (Long) cell >= 0
                    ? BigDecimal.valueOf((Long) cell)
                    : new BigDecimal(Long.toUnsignedString((Long) cell));
        }
        return switch ((DataType.Primitive) type) {
            case BOOLEAN -> cell -> (Long) cell != 0;
            case BIGINT -> cell -> cell;
            default -> cell -> ((Long) cell).intValue();
        };
    }

    private static Converter dated(boolean inKey, Function<Moment, Object> convert) {
        return cell -> !inKey && cell.equals(Moment.ZERO) ? null : convert.apply((Moment) cell);
    }

    private static Object timeOfDay(Object cell) {
        if ((Long) cell < 0 || (Long) cell >= Moment.DAY_MICROS) {
            throw new UnfitValueException("a time outside 00:00:00 to 23:59:59");
        }
        return cell;
    }

    private static String set(SourceColumn column, Map<Integer, String> spellings, long bits) {
        StringBuilder text = new StringBuilder();
        for (long left = bits; left != 0; left &= left - 1) {
            // As MySQL does, puts no comma after an empty label that comes first.
            text.append(text.isEmpty() ? "" : ",").append(label(column, spellings, Long.numberOfTrailingZeros(left)));
        }
        return text.toString();
    }

    private static String label(SourceColumn column, Map<Integer, String> spellings, int index) {
        String label = index >= column.labels().size()
                ? null
                : column.mayMisspell(index)
                        ? spellings.get(index)
                        : column.labels().get(index);
        if (label == null) {
            throw new DivergedException("column " + column.name() + " holds a label that has to be read from its rows");
        }
        return label;
    }
}
