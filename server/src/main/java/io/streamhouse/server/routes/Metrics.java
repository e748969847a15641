package io.streamhouse.server.routes;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The system tables' figures in Prometheus's text format. The names and labels are public surface. */
public final class Metrics {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    /**
     * One column of a system table. A name that ends in {@code _total} is a counter's, and milliseconds become seconds.
     *
     * @param state if not null, the metric says whether the column has this text
     */
    private record Metric(
            String name,
            String table,
            String column,
            @Nullable String state,
            String help) {
        Metric(String name, String table, String column, String help) {
            this(name, table, column, null, help);
        }
    }

    private static final Map<String, String> LABELS =
            Map.of("schema_name", "schema", "table_name", "table", "tier", "tier", "task", "task", "name", "name");
    private static final List<Metric> METRICS = List.of(
            new Metric("freshness_lag_seconds", "freshness", "lag_ms", "How far the tier is behind its source."),
            new Metric(
                    "freshness_lag_p99_seconds",
                    "freshness",
                    "p99_ms",
                    "The 99th percentile of that lag over the last minutes."),
            new Metric("freshness_sla_seconds", "freshness", "sla_ms", "How far the tier may be behind."),
            new Metric("freshness_sla_met", "freshness", "met", "1 while the lag is within the SLA."),
            new Metric("freshness_breaches_total", "freshness", "breaches", "How often the lag has gone past the SLA."),
            new Metric(
                    "source_retained_log_bytes",
                    "sources",
                    "retained_log_bytes",
                    "The log that the source keeps for its slot."),
            new Metric("table_refused", "tables", "state", "refused", "1 while the table cannot be replicated."),
            new Metric("job_failing", "jobs", "state", "failing", "1 while the job fails."),
            new Metric("lake_data_files", "tables", "data_files", "Data files of the warm snapshot."),
            new Metric("lake_delete_files", "tables", "delete_files", "Delete files of the warm snapshot."),
            new Metric("lake_bytes", "tables", "warm_bytes", "The size of the warm snapshot."),
            new Metric("maintenance_runs_total", "maintenance", "runs", "Commits and runs of upkeep."),
            new Metric("maintenance_written_bytes_total", "maintenance", "bytes_written", "What they wrote."),
            new Metric("maintenance_seconds_total", "maintenance", "time_ms", "How long they took."));

    private Metrics() {}

    /** All that a server which does not lead has to say, so that no figure counts twice. */
    public static String ofServer(boolean leads) {
        return "# HELP streamhouse_server_leader 1 on the server that runs the statements.\n"
                + "# TYPE streamhouse_server_leader gauge\nstreamhouse_server_leader " + (leads ? 1 : 0) + "\n";
    }

    /** Takes what reads a system table by name. */
    public static String render(Function<String, SystemTable> systemTables) {
        Map<String, SystemTable> read = new HashMap<>();
        StringBuilder out = new StringBuilder();
        for (Metric metric : METRICS) {
            String name = "streamhouse_" + metric.name();
            out.append("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n"
                    .formatted(name, metric.help(), name.endsWith("_total") ? "counter" : "gauge"));
            SystemTable table = read.computeIfAbsent(metric.table(), systemTables);
            List<String> columns = table.columns().stream().map(Column::name).toList();
            for (@Nullable Object[] row : table.rows()) {
                Object value = row[columns.indexOf(metric.column())];
                if (value != null) {
                    out.append(name)
                            .append(labels(metric, columns, row))
                            .append(' ')
                            .append(number(metric, value))
                            .append('\n');
                }
            }
        }
        return out.toString();
    }

    private static String labels(Metric metric, List<String> columns, @Nullable Object[] row) {
        return IntStream.range(0, row.length)
                .filter(index -> LABELS.containsKey(columns.get(index)))
                .mapToObj(index -> (metric.table().equals("sources") ? "source" : LABELS.get(columns.get(index)))
                        + "=\""
                        + String.valueOf(row[index])
                                .replace("\\", "\\\\")
                                .replace("\"", "\\\"")
                                .replace("\n", "\\n") + '"')
                .collect(Collectors.joining(",", "{", "}"));
    }

    private static String number(Metric metric, Object value) {
        if (metric.state() != null) {
            return value.equals(metric.state()) ? "1" : "0";
        }
        if (value instanceof Boolean flag) {
            return flag ? "1" : "0";
        }
        return BigDecimal.valueOf(((Number) value).longValue(), metric.column().endsWith("_ms") ? 3 : 0)
                .toPlainString();
    }
}
