package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.engine.TableDescription;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table at a query's moment, with what has been pushed down. Trino applies the filter and the limit again.
 *
 * @param rows an estimate, before the filter
 */
public record Scan(
        Reading reading,
        List<ScanColumn> columns,
        List<String> key,
        long rows,
        TupleDomain<ScanColumn> filter,
        @Nullable Long limit)
        implements ConnectorTableHandle {
    static Scan of(Reading reading, TableDescription table) {
        return new Scan(
                reading,
                table.columns().stream().map(ScanColumn::of).toList(),
                table.key(),
                table.rows(),
                TupleDomain.all(),
                null);
    }

    Scan withColumns(List<ScanColumn> next) {
        return new Scan(reading, next, key, rows, filter, limit);
    }

    Scan withFilter(TupleDomain<ScanColumn> next) {
        return new Scan(reading, columns, key, rows, next, limit);
    }

    Scan withLimit(long next) {
        return new Scan(reading, columns, key, rows, filter, next);
    }

    ScanRequest request() {
        return new ScanRequest(
                reading, columns.stream().map(ScanColumn::name).toList(), Filters.conditions(filter), limit);
    }

    /** What EXPLAIN shows. */
    @Override
    public String toString() {
        return reading.schema() + "." + reading.table() + " columns=" + columns
                + (filter.isAll()
                        ? ""
                        : " filter=" + filter.getDomains().orElse(Map.of()).keySet())
                + (limit == null ? "" : " limit=" + limit);
    }
}
