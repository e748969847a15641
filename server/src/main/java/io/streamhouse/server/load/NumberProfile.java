package io.streamhouse.server.load;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** What all the values of a column are if they are numbers with one decimal mark. */
final class NumberProfile {
    private static final int USUAL_PRECISION = 18;
    private static final int LEAST_SCALE = 2;

    /** More decimals than this come from arithmetic, not from a price list. */
    private static final int MOST_DECIMAL_SCALE = 6;

    /** As many digits as programs print for a double, and as many as a double always keeps. */
    private static final int DOUBLE_DIGITS_PRINTED = 17;

    private static final int DOUBLE_DIGITS_KEPT = 15;

    final char mark;
    long fits;
    long misfits;

    @Nullable
    Sighting firstMisfit;

    @Nullable
    Sighting firstCode;

    char currency;

    /** Whether a value has thousands separators that cannot be anything else. */
    boolean grouped;

    /** Whether a value other than zero has no decimals, and whether another ends in a decimal zero. */
    boolean bare;

    boolean padded;

    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;
    private int wholeDigits;
    private int scale;
    private boolean zeroCents;
    private boolean pastLong;
    private boolean floating;
    private boolean pastDouble;
    private boolean allAlike = true;
    private int length;

    NumberProfile(char mark) {
        this.mark = mark;
    }

    void add(@Nullable NumberText number, String text, long place) {
        if (number == null && NumberText.special(text) != null) {
            floating = true;
            return;
        }
        if (number == null || (number.currency() != 0 && currency != 0 && number.currency() != currency)) {
            misfits++;
            firstMisfit = Sighting.first(firstMisfit, place, text);
            return;
        }
        BigDecimal written = number.value();
        BigDecimal value = written.scale() > 0 ? written.stripTrailingZeros() : written;
        int whole = value.signum() == 0 ? 0 : value.precision() - value.scale();
        double near = value.doubleValue();
        firstCode = number.code() ? Sighting.first(firstCode, place, text) : firstCode;
        currency = number.currency() != 0 ? number.currency() : currency;
        allAlike &= number.groups() > 1
                && written.scale() == 0
                && number.currency() == 0
                && !text.contains(",")
                && (fits == 0 || text.length() == length);
        length = text.length();
        bare |= written.scale() == 0 && value.signum() != 0;
        padded |= written.scale() > Math.max(0, value.scale());
        fits++;
        least = Math.min(least, near);
        most = Math.max(most, near);
        wholeDigits = Math.max(wholeDigits, whole);
        scale = Math.max(scale, value.scale());
        zeroCents |= !number.exponent() && written.scale() >= LEAST_SCALE;
        pastLong |= whole > USUAL_PRECISION && value.toBigInteger().bitLength() >= Long.SIZE;
        floating |= number.exponent() && whole > DOUBLE_DIGITS_KEPT;
        pastDouble |= Double.isInfinite(near)
                || (near == 0 && value.signum() != 0)
                || (!number.exponent()
                        && value.precision() > DOUBLE_DIGITS_KEPT
                        && (value.scale() > 0
                                ? value.precision() > DOUBLE_DIGITS_PRINTED
                                : new BigDecimal(near).compareTo(value) != 0));
    }

    /** The type that keeps every digit, which is VARCHAR for codes and for numbers that no other type holds. */
    DataType type() {
        // Digits that are always in the same groups are phone numbers or addresses.
        if (firstCode != null || (allAlike && fits > 1)) {
            return Primitive.VARCHAR;
        }
        if ((floating || scale > MOST_DECIMAL_SCALE) && !pastDouble) {
            return Primitive.DOUBLE;
        }
        if (floating) {
            return Primitive.VARCHAR;
        }
        if (scale == 0 && !zeroCents) {
            return pastLong ? Primitive.VARCHAR : Primitive.BIGINT;
        }
        int decimals = Math.max(scale, LEAST_SCALE);
        int digits = wholeDigits + decimals;
        return digits > DataType.Decimal.MAX_PRECISION
                ? Primitive.VARCHAR
                : new DataType.Decimal(
                        digits > USUAL_PRECISION ? DataType.Decimal.MAX_PRECISION : USUAL_PRECISION, decimals);
    }
}
