package io.streamhouse.connectors.trino;

import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.Range;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.predicate.ValueSet;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Trino's filters, in the forms that rule out files and row groups. Each form allows at least the rows that Trino's does. */
final class Filters {
    /** More ranges of a column are sent as the one that spans them. */
    static final int MAX_RANGES = 256;

    private Filters() {}

    /** Leaves out lists, and floating-point numbers, whose NaN and -0 each of Trino, DuckDB and Parquet orders in its own way. */
    static TupleDomain<ScanColumn> usable(TupleDomain<ColumnHandle> filter) {
        return filter.transformKeys(ScanColumn.class::cast)
                .filter((column, domain) -> !(column.type() instanceof DataType.ListOf
                        || column.type() == Primitive.REAL
                        || column.type() == Primitive.DOUBLE));
    }

    static List<Condition> conditions(TupleDomain<ScanColumn> filter) {
        List<Condition> conditions = new ArrayList<>();
        filter.simplify(MAX_RANGES).getDomains().orElse(Map.of()).forEach((column, domain) -> {
            DataType type = column.type();
            List<Range> ranges = domain.getValues().getRanges().getOrderedRanges();
            if (type != Primitive.VARCHAR || ranges.stream().allMatch(Filters::hasTextBounds)) {
                conditions.add(new Condition(
                        column.name(),
                        ranges.stream()
                                .map(range -> Condition.Range.of(
                                        type,
                                        bound(type, range.getLowValue()),
                                        range.isLowInclusive(),
                                        bound(type, range.getHighValue()),
                                        range.isHighInclusive()))
                                .toList(),
                        domain.isNullAllowed()));
            }
        });
        return conditions;
    }

    /** Trino's text may hold bytes that are not UTF-8, and that would not arrive as they are. */
    private static boolean hasTextBounds(Range range) {
        return Stream.concat(range.getLowValue().stream(), range.getHighValue().stream())
                .allMatch(bound ->
                        Slices.utf8Slice(((Slice) bound).toStringUtf8()).equals(bound));
    }

    /** The same values of a time or timestamp, as BIGINT. */
    static Domain asMicroseconds(DataType type, Domain domain) {
        List<Range> ranges = new ArrayList<>();
        for (Range range : domain.getValues().getRanges().getOrderedRanges()) {
            Object low = bound(type, range.getLowValue());
            Object high = bound(type, range.getHighValue());
            Type micros = BigintType.BIGINT;
            Range above = low == null
                    ? Range.all(micros)
                    : range.isLowInclusive() ? Range.greaterThanOrEqual(micros, low) : Range.greaterThan(micros, low);
            Range below = high == null
                    ? Range.all(micros)
                    : range.isHighInclusive() ? Range.lessThanOrEqual(micros, high) : Range.lessThan(micros, high);
            above.intersect(below).ifPresent(ranges::add);
        }
        return Domain.create(ValueSet.copyOfRanges(BigintType.BIGINT, ranges), domain.isNullAllowed());
    }

    private static @Nullable Object bound(DataType type, Optional<Object> value) {
        return value.map(each -> Values.fromTrino(type, each)).orElse(null);
    }
}
