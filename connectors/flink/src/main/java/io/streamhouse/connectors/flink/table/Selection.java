package io.streamhouse.connectors.flink.table;

import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table that the planner has asked for. Flink applies the conditions and the limit again.
 *
 * @param columns in the order of the rows that the source gives
 */
public record Selection(
        List<Column> columns,
        List<Condition> conditions,
        @Nullable Long limit) {
    public ScanRequest request(Reading reading) {
        return new ScanRequest(reading, columns.stream().map(Column::name).toList(), conditions, limit);
    }
}
