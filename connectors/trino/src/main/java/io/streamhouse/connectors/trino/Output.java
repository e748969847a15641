package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.trino.spi.block.Block;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.TypeUtils;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The columns that Trino asks of a split.
 *
 * @param filter one that Trino is sure to apply to them, so not a dynamic one
 */
record Output(List<ScanColumn> columns, TupleDomain<ScanColumn> filter) {
    /** Fails if a row that the filter lets through has a value in this channel that Trino lacks. */
    void check(int channel, IntFunction<Block> blocks) {
        ScanColumn column = columns.get(channel);
        if (!Values.mayHaveStandIns(column.type())) {
            return;
        }
        Block block = blocks.apply(channel);
        for (int position = 0; position < block.getPositionCount(); position++) {
            if (Values.isStandIn(column.type(), block, position) && passes(position, blocks)) {
                DataType type = Values.element(column.type());
                String value = type == Primitive.TIME
                        ? "24:00:00"
                        : type == Primitive.TIMESTAMPTZ ? "infinity or a year beyond 69000" : "infinity";
                throw Failure.VALUE_OUT_OF_RANGE.exception(
                        "Column " + column + " holds " + value + ", which Trino's "
                                + Values.trinoType(type).getDisplayName()
                                + " cannot. Leave the column out, or leave those rows out by comparing a column with a constant.",
                        null);
            }
        }
    }

    private boolean passes(int position, IntFunction<Block> blocks) {
        Map<ScanColumn, Domain> domains = filter.getDomains().orElse(Map.of());
        return IntStream.range(0, columns.size()).allMatch(channel -> {
            Domain domain = domains.get(columns.get(channel));
            return domain == null
                    || domain.includesNullableValue(
                            TypeUtils.readNativeValue(domain.getType(), blocks.apply(channel), position));
        });
    }
}
