package io.streamhouse.sql;

import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.live.LiveQuery;
import io.streamhouse.sql.promql.Query;
import io.streamhouse.sql.promql.Times;
import io.streamhouse.sql.promql.series.Budget;
import io.streamhouse.sql.promql.series.Labels;
import io.streamhouse.sql.promql.series.Samples;
import io.streamhouse.sql.promql.table.MetricsTable;
import io.streamhouse.sql.promql.table.Scanner;
import io.streamhouse.sql.syntax.Statement;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs PromQL. Its samples are read by SQL of our own, as a request like any other. Safe to share between threads. */
public final class MetricQueries {
    /** A sample takes 16 bytes, and up to 64 on its way from DuckDB. So all queries together never have over half of the heap. */
    private static final long HEAP_BYTES_FOR_A_SAMPLE = 128;

    private static final List<Result.Field> COLUMNS = List.of(
            new Result.Field("name", "VARCHAR"),
            new Result.Field("labels", "VARCHAR"),
            new Result.Field("value", "DOUBLE"),
            new Result.Field("time", "TIMESTAMPTZ"));

    private final ReadCatalog catalog;
    private final Requests requests;
    private final Supplier<Engine> engine;
    private final AtomicLong room = new AtomicLong(Runtime.getRuntime().maxMemory() / HEAP_BYTES_FOR_A_SAMPLE);
    private final long limit;

    MetricQueries(ReadCatalog catalog, Requests requests, Supplier<Engine> engine, SqlLimits limits) {
        this.catalog = catalog;
        this.requests = requests;
        this.engine = engine;
        limit = Math.min(limits.samples(), room.get());
    }

    /** Starts a request, which {@code sys.queries} shows with the text. What it gives may be used until it is closed. */
    public Reading open(Session session, TableReference table, String text, Cancellation cancellation) {
        Request request = requests.open(session.principal(), null, cancellation);
        return new Reading(session, table, text, request, () -> requests.close(request));
    }

    /** Evaluates the statement for the present moment. Only a range vector has times, so a live result changes only with its values. */
    Result run(Session session, Statement.Promql statement, Request request, Runnable ended) {
        Reading reading = new Reading(session, statement.table(), statement.text(), request, ended);
        Result result = null;
        try {
            Query query =
                    new Query(statement.text(), Times.instant(System.currentTimeMillis()), Query.USUAL_LOOKBACK_MILLIS);
            result = new Rows(reading, reading.evaluate(query));
            return result;
        } finally {
            if (result == null) {
                reading.close();
            }
        }
    }

    /** It reads the clock, so it runs at every look. */
    LiveQuery live(Session first, Statement.Promql statement, Request request) {
        return new LiveQuery() {
            private Session session = first;

            @Override
            public Result run() {
                Result result = MetricQueries.this.run(session, statement, request, request::rests);
                session = session.after(result.plans());
                return result;
            }

            @Override
            public boolean mayHaveChanged() {
                return true;
            }
        };
    }

    /** One request on one metrics table. For one thread. */
    public final class Reading implements AutoCloseable {
        private final Session session;
        private final TableReference table;
        private final Request request;
        private final Budget budget;
        private final Runnable ended;
        private Result scanned = Result.empty();

        private Reading(Session session, TableReference table, String text, Request request, Runnable ended) {
            this.session = session;
            this.table = table;
            this.request = request;
            this.ended = ended;
            budget = new Budget(limit, room, request.cancellation()::check);
            request.begins(text, true);
        }

        /** A query without a selector does not need the table. */
        public Query.Outcome evaluate(Query query) {
            return query.evaluate(selections -> table().samples(selections), budget);
        }

        public MetricsTable table() {
            return new MetricsTable(catalog, session, table, this::scan, budget);
        }

        private void scan(String text, Scanner.Rows rows) {
            try (Execution execution = engine.get().open(session, new Statement.Query(text, 1, 1), request, true)) {
                scanned = execution;
                execution.forEach(rows);
            }
        }

        /** As for a {@link Result}. */
        public @Nullable Tier tier() {
            return scanned.tier();
        }

        public @Nullable Instant asOf() {
            return scanned.asOf();
        }

        @Override
        public void close() {
            budget.close();
            ended.run();
        }
    }

    /** A row for each sample. */
    private static final class Rows implements Result {
        private final Reading reading;
        private final Query.Outcome outcome;
        private int series;
        private int sample;

        Rows(Reading reading, Query.Outcome outcome) {
            this.reading = reading;
            this.outcome = outcome;
        }

        @Override
        public List<Field> columns() {
            return switch (outcome.shape()) {
                case STRING -> List.of(new Field("value", "VARCHAR"));
                case MATRIX -> COLUMNS;
                case SCALAR, VECTOR -> COLUMNS.subList(0, 3);
            };
        }

        @Override
        public @Nullable Object @Nullable [] next() {
            reading.budget.checkCancelled();
            if (outcome.shape() == Query.Shape.STRING) {
                return sample++ == 0 ? new Object[] {outcome.text()} : null;
            }
            if (series == outcome.series().size()) {
                return null;
            }
            Samples samples = outcome.series().get(series);
            @Nullable
            Object[] row = {
                samples.labels().get(Labels.NAME),
                samples.labels().json(),
                samples.values()[sample],
                Instant.ofEpochMilli(samples.times()[sample]).toString()
            };
            sample = (sample + 1) % samples.size();
            series += sample == 0 ? 1 : 0;
            return Arrays.copyOf(row, columns().size());
        }

        @Override
        public @Nullable Tier tier() {
            return reading.tier();
        }

        @Override
        public @Nullable Instant asOf() {
            return reading.asOf();
        }

        @Override
        public List<ReadPlan> plans() {
            return reading.scanned.plans();
        }

        @Override
        public void close() {
            reading.close();
        }
    }
}
