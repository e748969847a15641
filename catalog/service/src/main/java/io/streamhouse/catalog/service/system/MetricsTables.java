package io.streamhouse.catalog.service.system;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.table.MetricColumns;
import java.util.Map;
import java.util.stream.Stream;

/** {@code sys.metrics_tables}. */
final class MetricsTables {
    private MetricsTables() {}

    static SystemTable read(Rights rights) {
        Rows rows = new Rows(
                "schema_name, table_name, metric_time, metric_value, metric_name, metric_labels, metric_label_set");
        rights.tables().sorted(SystemTables.BY_NAME).forEach(table -> {
            Map<String, String> options =
                    requireNonNull(rights.image().tables().get(table.id())).options();
            if (MetricColumns.of(options).isPresent()) {
                rows.add(Stream.concat(
                                Stream.of(table.name().schema(), table.name().table()),
                                MetricColumns.OPTIONS.stream().map(options::get))
                        .toArray());
            }
        });
        return rows.build();
    }
}
