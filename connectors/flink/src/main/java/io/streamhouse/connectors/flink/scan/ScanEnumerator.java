package io.streamhouse.connectors.flink.scan;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Plans a scan at its job's moment, and gives each reader a piece whenever it has none. */
final class ScanEnumerator implements SplitEnumerator<Piece, ScanEnumerator.State> {
    private static final long RENEWAL_MILLIS = 30_000;

    /** The pieces are those not given out yet, and null until the scan is planned. */
    record State(@Nullable String moment, @Nullable List<Piece> pieces) {}

    private final SplitEnumeratorContext<Piece> context;
    private final EngineCatalog catalog;
    private final Scan scan;
    private final JobMoment moment;
    private final Set<Integer> waiting = new LinkedHashSet<>();
    private final Set<Integer> finished = new HashSet<>();
    private @Nullable Deque<Piece> pieces;
    private long finishedAtCheckpoint = Long.MAX_VALUE;
    private volatile boolean left;

    ScanEnumerator(SplitEnumeratorContext<Piece> context, CatalogEndpoint endpoint, Scan scan, State state) {
        String job = Objects.requireNonNull(
                context.metricGroup().getAllVariables().get("<job_id>"), "Flink does not say which job this is");
        this.context = context;
        this.catalog = new EngineClient(endpoint).catalog();
        this.scan = scan;
        this.pieces = state.pieces() == null ? null : new ArrayDeque<>(state.pieces());
        this.moment = JobMoment.join(job, endpoint, state.moment());
    }

    @Override
    public void start() {
        if (pieces == null) {
            context.callAsync(this::plan, this::planned);
        }
        context.callAsync(this::renew, (renewed, failure) -> {}, RENEWAL_MILLIS, RENEWAL_MILLIS);
    }

    private List<Piece> plan() {
        ScanRequest request = scan.at(moment.id());
        ScanPlan plan = scan.throughServer()
                ? new ScanPlan(scan.columns(), List.of(), RowSplit.whole(request))
                : catalog.plan(request);
        if (!types(plan.columns()).equals(types(scan.columns()))) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "The types of the columns of " + request.reading().table()
                            + " have changed since the query was planned",
                    "Run the query again.");
        }
        return Piece.of(plan, scan.splitBytes());
    }

    private static List<DataType> types(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }

    private void planned(List<Piece> all, @Nullable Throwable failure) {
        if (failure != null) {
            throw new FlinkRuntimeException(StreamhouseException.describe(failure), failure);
        }
        pieces = new ArrayDeque<>(all);
        serve();
    }

    private boolean renew() {
        if (!left) {
            moment.renew();
        }
        return !left;
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        waiting.add(reader);
        serve();
    }

    private void serve() {
        if (pieces == null) {
            return;
        }
        waiting.retainAll(context.registeredReaders().keySet());
        for (int reader : waiting) {
            Piece piece = pieces.poll();
            if (piece == null) {
                context.signalNoMoreSplits(reader);
                finished.add(reader);
            } else {
                context.assignSplit(piece, reader);
            }
        }
        waiting.clear();
    }

    @Override
    public void addSplitsBack(List<Piece> returned, int reader) {
        waiting.remove(reader);
        finished.remove(reader);
        finishedAtCheckpoint = Long.MAX_VALUE;
        if (pieces != null) {
            pieces.addAll(returned);
        }
    }

    @Override
    public void addReader(int reader) {}

    @Override
    public State snapshotState(long checkpoint) {
        if (finished.size() == context.currentParallelism()) {
            finishedAtCheckpoint = Math.min(finishedAtCheckpoint, checkpoint);
        }
        return new State(moment.id(), pieces == null ? null : List.copyOf(pieces));
    }

    /** A streaming job may run on for ever, and no restart takes it back to before this checkpoint. */
    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        if (checkpoint >= finishedAtCheckpoint) {
            close();
        }
    }

    @Override
    public synchronized void close() {
        if (!left) {
            left = true;
            moment.leave();
        }
    }
}
