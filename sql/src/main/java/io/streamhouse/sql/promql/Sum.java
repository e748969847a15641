package io.streamhouse.sql.promql;

/** A sum that keeps what rounding loses, by the method of Kahan and Neumaier. */
final class Sum {
    private double sum;
    private double lost;

    void add(double value) {
        double next = sum + value;
        if (Double.isInfinite(next)) {
            lost = 0;
        } else {
            lost += Math.abs(sum) >= Math.abs(value) ? (sum - next) + value : (value - next) + sum;
        }
        sum = next;
    }

    double value() {
        return sum + lost;
    }

    double over(double count) {
        return sum / count + lost / count;
    }
}
