package io.streamhouse.connectors.flink.scan;

import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.connectors.flink.type.Infinities;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One read of a table, as it was planned.
 *
 * @param request has no moment
 * @param columns the request's, with the types that the job was planned for
 * @param rows an estimate
 * @param stampMillis a time to add to each row, as its last field
 */
public record Scan(
        ScanRequest request,
        List<Column> columns,
        boolean throughServer,
        long splitBytes,
        Infinities infinities,
        long rows,
        @Nullable Long stampMillis) {
    ScanRequest at(String moment) {
        return new ScanRequest(request.reading().at(moment), request.columns(), request.conditions(), request.limit());
    }
}
