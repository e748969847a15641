package io.streamhouse.storage.row;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class KeyTest {
    private static final TableSchema SCHEMA = new TableSchema(
            List.of(
                    new Column(1, "a", DataType.Primitive.BLOB), new Column(2, "b", DataType.Primitive.INTEGER),
                    new Column(3, "c", DataType.Primitive.DOUBLE), new Column(4, "d", new DataType.Decimal(38, 2))),
            List.of(0, 1, 2, 3));
    private static final Comparator<Object[]> MODEL = Comparator.<Object[], byte[]>comparing(
                    row -> (byte[]) row[0], Arrays::compareUnsigned)
            .thenComparing(row -> (Integer) row[1])
            .thenComparing(row -> (Double) row[2])
            .thenComparing(row -> (BigDecimal) row[3]);

    @Property(seed = "7", tries = 5000)
    void bytesSortAsTheValuesDo(@ForAll long seed) {
        Random random = new Random(seed);
        Object[] left = draw(random);
        Object[] right = draw(random);
        System.arraycopy(left, 0, right, 0, random.nextInt(5));
        assertThat(Integer.signum(Key.of(SCHEMA, left).compareTo(Key.of(SCHEMA, right))))
                .isEqualTo(Integer.signum(MODEL.compare(left, right)));
    }

    private static Object[] draw(Random random) {
        byte[] bytes = new byte[random.nextInt(4)];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) (random.nextInt(3) - 1);
        }
        double[] doubles = {Double.NaN, Double.NEGATIVE_INFINITY, -0.0, 0.0, random.nextGaussian()};
        BigInteger unscaled = new BigInteger(random.nextInt(126), random);
        return new Object[] {
            bytes,
            random.nextInt(),
            doubles[random.nextInt(doubles.length)],
            new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), 2)
        };
    }
}
