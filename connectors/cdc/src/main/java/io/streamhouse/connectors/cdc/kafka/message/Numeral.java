package io.streamhouse.connectors.cdc.kafka.message;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.regex.Pattern;

/** A JSON number as it was spelt, so that no digit is lost before its column's type is known. */
record Numeral(String text) {
    private static final Pattern GRAMMAR = Pattern.compile("-?(0|[1-9]\\d{0,999})(\\.\\d{1,999})?([eE][-+]?\\d{1,9})?");
    private static final int SAFE_LONG_CHARACTERS = 18;
    private static final int MOST_DIGITS = 400;

    /** Takes text only if JSON would spell a number so, which keeps the likes of {@code 007} from losing their zeros. */
    static Numeral of(Object value) {
        if (value instanceof Numeral numeral) {
            return numeral;
        }
        if (value instanceof String text && GRAMMAR.matcher(text).matches()) {
            return new Numeral(text);
        }
        throw new UnfitException("it is not a number");
    }

    boolean isSpeltWhole() {
        return text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0;
    }

    /** Refuses exponents that would make arithmetic with it slow. */
    BigDecimal decimal() {
        try {
            BigDecimal decimal = new BigDecimal(text).stripTrailingZeros();
            if (Math.abs((long) decimal.scale()) <= MOST_DIGITS) {
                return decimal;
            }
        } catch (NumberFormatException | ArithmeticException e) {
            throw new UnfitException("its exponent is out of range");
        }
        throw new UnfitException("it is out of range");
    }

    long whole() {
        try {
            return text.length() <= SAFE_LONG_CHARACTERS && isSpeltWhole()
                    ? Long.parseLong(text)
                    : decimal().longValueExact();
        } catch (ArithmeticException e) {
            throw new UnfitException("it has a fraction or is out of range");
        }
    }

    double toDouble() {
        double value = Double.parseDouble(text);
        String shortest = NumberOutput.toString(value, true);
        if (!text.equals(shortest) && !text.equals(Double.toString(value))) {
            requireSpelling(value, shortest);
        }
        return value;
    }

    float toFloat() {
        float value = Float.parseFloat(text);
        if (!text.equals(Float.toString(value))) {
            requireSpelling(value, NumberOutput.toString(value, true));
        }
        return value;
    }

    /** A binary number stands for this one if it prints so, in its shortest form or to as many digits. */
    private void requireSpelling(double value, String shortest) {
        BigDecimal exact = decimal();
        if (!Double.isFinite(value)
                || (exact.compareTo(new BigDecimal(shortest)) != 0
                        && exact.compareTo(new BigDecimal(value).round(new MathContext(exact.precision()))) != 0)) {
            throw new UnfitException("it would lose digits");
        }
    }

    @Override
    public String toString() {
        return text;
    }
}
