package io.streamhouse.connectors.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.slice.Slices;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.StoredValue;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class FiltersTest {
    private static final List<DataType> TYPES = List.of(
            Primitive.INTEGER,
            Primitive.BIGINT,
            Primitive.DATE,
            Primitive.TIME,
            Primitive.TIMESTAMP,
            Primitive.TIMESTAMPTZ,
            new DataType.Decimal(9, 2),
            new DataType.Decimal(38, 10));

    private static Object value(DataType type, long number) {
        if (type instanceof DataType.Decimal decimal) {
            return BigDecimal.valueOf(number, decimal.scale());
        }
        return type == Primitive.INTEGER || type == Primitive.DATE ? (Object) (int) number : (Object) number;
    }

    private static int compare(DataType type, Object value, String bound) {
        return new BigDecimal(value.toString())
                .compareTo(new BigDecimal(StoredValue.read(type, bound).toString()));
    }

    private static boolean allows(DataType type, Condition.Range range, Object value) {
        return (range.low() == null || compare(type, value, range.low()) >= (range.lowIncluded() ? 0 : 1))
                && (range.high() == null || compare(type, value, range.high()) <= (range.highIncluded() ? 0 : -1));
    }

    private static Range range(Type type, Object bound, Random random) {
        return switch (random.nextInt(5)) {
            case 0 -> Range.lessThan(type, bound);
            case 1 -> Range.lessThanOrEqual(type, bound);
            case 2 -> Range.greaterThan(type, bound);
            case 3 -> Range.greaterThanOrEqual(type, bound);
            default -> Range.equal(type, bound);
        };
    }

    @Property(tries = 300, seed = "1")
    void eachFormAllowsTheValuesThatTrinosFilterDoes(@ForAll long seed) {
        Random random = new Random(seed);
        DataType type = TYPES.get(random.nextInt(TYPES.size()));
        Type trinoType = Values.trinoType(type);
        // Around a whole millisecond, which is before 1970 where the type has such times.
        long least = type == Primitive.TIME ? 995 : -1005;
        ValueSet values = ValueSet.all(trinoType);
        for (int step = 0; step < 3; step++) {
            ValueSet next = ValueSet.ofRanges(range(
                    trinoType, Values.toTrino(type, value(type, least + random.nextInt(10))), random));
            values = step > 0 && random.nextBoolean() ? values.union(next) : values.intersect(next);
        }
        Domain domain = Domain.create(values, values.isNone() || (!values.isAll() && random.nextBoolean()));
        Condition condition = Filters.conditions(
                        TupleDomain.withColumnDomains(Map.of(new ScanColumn("c", type), domain)))
                .getFirst();

        assertThat(condition.nullAllowed()).isEqualTo(domain.isNullAllowed());
        LongStream.range(least - 1, least + 11).forEach(number -> {
            Object value = value(type, number);
            boolean allowed = domain.includesNullableValue(Values.toTrino(type, value));
            assertThat(condition.ranges().stream().anyMatch(range -> allows(type, range, value)))
                    .isEqualTo(allowed);
            if (Values.isMicroseconds(type)) {
                assertThat(Filters.asMicroseconds(type, domain).includesNullableValue(number))
                        .isEqualTo(allowed);
            }
        });
    }

    @Test
    void textThatIsNotUtf8IsLeftToTrino() {
        Domain domain = Domain.singleValue(VarcharType.VARCHAR, Slices.wrappedBuffer((byte) 0xff));
        assertThat(Filters.conditions(
                        TupleDomain.withColumnDomains(Map.of(new ScanColumn("c", Primitive.VARCHAR), domain))))
                .isEmpty();
    }
}
