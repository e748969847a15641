package io.streamhouse.server.prometheus;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.MetricColumns;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Refusals;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.series.Series;
import io.streamhouse.sql.promql.table.MetricsTable;
import io.streamhouse.sql.write.RowSource;
import io.streamhouse.sql.write.TableLoader;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes each request as one upsert, so one that is sent again changes nothing. The first makes the table. */
final class RemoteWrite {
    private static final MetricColumns USUAL = new MetricColumns("time", List.of("value"), "name", List.of(), "labels");

    /** Each holds its request, unpacked, while it waits for the table. */
    private static final int MOST_AT_ONCE = 4;

    private static final long PATIENCE_MILLIS = 10_000;

    private final ReadCatalog catalog;
    private final TableLoader tables;
    private final Shares shares;
    private final Semaphore places = new Semaphore(MOST_AT_ONCE, true);

    RemoteWrite(ReadCatalog catalog, TableLoader tables) {
        this.catalog = catalog;
        this.tables = tables;
        shares = new Shares(MOST_AT_ONCE, "remote writes", catalog::hasShare);
    }

    void write(Session session, TableReference table, byte[] body) {
        try {
            Shares.Place place = shares.poll(session.principal(), PATIENCE_MILLIS);
            try (place) {
                if (place == null || !places.tryAcquire(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
                    throw new StreamhouseException(
                            ErrorCode.UNAVAILABLE,
                            "The server is busy with other remote writes",
                            "Send the request again.");
                }
                try {
                    write(session, MetricsTable.qualified(table), WriteRequest.decode(body));
                } finally {
                    places.release();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "The server is stopping", "Send the request again.", e);
        }
    }

    private void write(Session session, TableReference table, WriteRequest request) {
        List<Column> columns = tables.schemaOf(session, table)
                .map(schema -> columns(catalog.table(session, table), schema))
                .orElseGet(() -> columns(USUAL));
        Map<String, String> options = new HashMap<>(USUAL.options());
        // A query skips the files of other days. A sample is not meant to change, so its versions are not kept.
        options.put("partition_by", "day(" + USUAL.time() + ")");
        options.put("history", "off");
        tables.load(
                session,
                new TableLoader.Load(table, columns, key(columns), options, true, false),
                new SampleRows(request.series()),
                new Cancellation());
        if (request.histograms() > 0) {
            throw Refusals.nativeHistograms("Native histograms are not supported: " + request.histograms()
                    + " of their samples were refused, and the request's other samples were written");
        }
    }

    private List<Column> columns(Table table, TableSchema schema) {
        MetricColumns declared = MetricsTable.declared(catalog, table).in(table.name(), schema);
        Set<String> key = schema.keyColumns().stream().map(Column::name).collect(Collectors.toSet());
        if (declared.name() == null
                || declared.labelSet() == null
                || !declared.labels().isEmpty()
                || !key.equals(Set.copyOf(key(columns(declared))))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "Remote write cannot fill the columns of " + table.name(),
                    "It needs a metric_name, a metric_label_set and a metric_time that are the primary key, and no metric_labels. Name a new table.");
        }
        return columns(declared);
    }

    private static List<Column> columns(MetricColumns names) {
        return List.of(
                new Column(Column.NEW, requireNonNull(names.name()), Primitive.VARCHAR),
                new Column(Column.NEW, requireNonNull(names.labelSet()), Primitive.VARCHAR),
                new Column(Column.NEW, names.time(), Primitive.TIMESTAMPTZ),
                new Column(Column.NEW, names.values().get(0), Primitive.DOUBLE));
    }

    /** Files are sorted by it, so a metric's rows lie together, and within them each series in order of time. */
    private static List<String> key(List<Column> columns) {
        return columns.subList(0, 3).stream().map(Column::name).toList();
    }

    /** A stale marker is NULL, which every tier and engine keeps, and SQL's aggregates leave out. */
    private static final class SampleRows implements RowSource {
        private final Iterator<Samples> series;
        private Samples samples = new Samples(Labels.NONE, false, new long[0], new double[0]);
        private String labels = "";
        private int next;
        private long place;

        SampleRows(List<Samples> series) {
            this.series = series.iterator();
        }

        @Override
        public @Nullable Object @Nullable [] next() {
            if (next == samples.size()) {
                if (!series.hasNext()) {
                    return null;
                }
                samples = series.next();
                labels = samples.labels().json();
                next = 0;
            }
            place++;
            double value = samples.values()[next];
            long micros = samples.times()[next++] * 1000;
            return new Object[] {
                samples.labels().get(Labels.NAME), labels, micros, Series.isAbsent(value) ? null : (Object) value
            };
        }

        @Override
        public long place() {
            return place;
        }

        @Override
        public String placeName() {
            return "sample";
        }
    }
}
