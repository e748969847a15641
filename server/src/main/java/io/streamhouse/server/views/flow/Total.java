package io.streamhouse.server.views.flow;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.view.Plan;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** The count and the exact sum of some values, so that taking one back leaves no trace, even of a huge or infinite one. */
final class Total {
    /** DuckDB divides the sum of exact numbers in C's long double, and rounds the quotient again. */
    private static final int LONG_DOUBLE_BITS = System.getProperty("os.arch").matches("amd64|x86_64") ? 64 : 113;
    /** It divides in a plain double the numbers that it keeps in 16 bits. */
    private static final int NARROW_DIGITS = 4;

    private long count;
    private long notNumbers;
    private long plusInfinities;
    private long minusInfinities;
    private BigDecimal sum = BigDecimal.ZERO;

    static Total read(DataInputStream in) throws IOException {
        Total total = new Total();
        total.count = in.readLong();
        total.notNumbers = in.readLong();
        total.plusInfinities = in.readLong();
        total.minusInfinities = in.readLong();
        total.sum = new BigDecimal(new BigInteger(in.readNBytes(in.readInt())), in.readInt());
        return total;
    }

    void write(DataOutputStream out) throws IOException {
        out.writeLong(count);
        out.writeLong(notNumbers);
        out.writeLong(plusInfinities);
        out.writeLong(minusInfinities);
        BigDecimal shortest = sum.stripTrailingZeros();
        byte[] digits = shortest.unscaledValue().toByteArray();
        out.writeInt(digits.length);
        out.write(digits);
        out.writeInt(shortest.scale());
    }

    void add(Plan.Fold fold, Object value, long weight) {
        count += weight;
        if (fold == Plan.Fold.COUNT) {
            return;
        }
        double approximate = value instanceof BigDecimal ? 0 : ((Number) value).doubleValue();
        if (Double.isNaN(approximate)) {
            notNumbers += weight;
        } else if (approximate == Double.POSITIVE_INFINITY) {
            plusInfinities += weight;
        } else if (approximate == Double.NEGATIVE_INFINITY) {
            minusInfinities += weight;
        } else {
            BigDecimal exact = value instanceof BigDecimal decimal
                    ? decimal
                    : value instanceof Long whole ? BigDecimal.valueOf(whole) : new BigDecimal(approximate);
            sum = sum.add(exact.multiply(BigDecimal.valueOf(weight)));
        }
    }

    @Nullable
    Object result(Plan.Fold fold, Plan.Slot argument, DataType type) {
        if (fold == Plan.Fold.COUNT) {
            return count;
        }
        if (count == 0) {
            return null;
        }
        if (argument.stored() == DataType.Primitive.DOUBLE || argument.stored() == DataType.Primitive.REAL) {
            return fold == Plan.Fold.SUM ? floatingSum() : floatingSum() / count;
        }
        if (fold == Plan.Fold.AVG) {
            return average(argument);
        }
        DataType.Decimal decimal = (DataType.Decimal) type;
        BigDecimal scaled = sum.setScale(decimal.scale(), RoundingMode.UNNECESSARY);
        if (scaled.precision() > decimal.precision()) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "A sum has more than " + decimal.precision() + " digits",
                    "Cast what it adds up to DOUBLE.");
        }
        return scaled;
    }

    private double floatingSum() {
        if (notNumbers > 0 || (plusInfinities > 0 && minusInfinities > 0)) {
            return Double.NaN;
        }
        return plusInfinities > 0
                ? Double.POSITIVE_INFINITY
                : minusInfinities > 0 ? Double.NEGATIVE_INFINITY : sum.doubleValue();
    }

    /** To the last bit what DuckDB gives. */
    private double average(Plan.Slot argument) {
        DataType.Decimal decimal = argument.stored() instanceof DataType.Decimal it ? it : null;
        int scale = decimal == null ? 0 : decimal.scale();
        BigInteger dividend = sum.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue();
        double unit = BigInteger.TEN.pow(scale).doubleValue();
        if (argument.stored() == DataType.Primitive.SMALLINT
                || (decimal != null && decimal.precision() <= NARROW_DIGITS)) {
            return dividend.doubleValue() / (count * unit);
        }
        BigInteger divisor = rounded(new BigDecimal(unit).toBigInteger().multiply(BigInteger.valueOf(count)));
        int shift = divisor.bitLength() + LONG_DOUBLE_BITS + 2;
        BigInteger[] parts = rounded(dividend.abs()).shiftLeft(shift).divideAndRemainder(divisor);
        BigInteger quotient = rounded(parts[1].signum() == 0 ? parts[0] : parts[0].setBit(0));
        return dividend.signum() * Math.scalb(quotient.doubleValue(), -shift);
    }

    /** To the nearest that a long double holds, and on a tie to the even one. */
    private static BigInteger rounded(BigInteger positive) {
        int dropped = positive.bitLength() - LONG_DOUBLE_BITS;
        if (dropped <= 0) {
            return positive;
        }
        BigInteger kept = positive.shiftRight(dropped);
        boolean up = positive.testBit(dropped - 1) && (positive.getLowestSetBit() < dropped - 1 || kept.testBit(0));
        return (up ? kept.add(BigInteger.ONE) : kept).shiftLeft(dropped);
    }
}
