package io.streamhouse.connectors.flink.scan;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.connectors.flink.parquet.FileRows;
import io.streamhouse.connectors.flink.type.FlinkRows;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Reads the pieces that it is given. Each is read in one go, so that no checkpoint falls inside it: the server gives its rows in
 * no fixed order, so they could not be resumed.
 */
final class ScanReader implements SourceReader<RowData, Piece> {
    private final SourceReaderContext context;
    private final EngineClient client;
    private final Scan scan;
    private final FlinkRows converter;
    private final @Nullable RowData stamp;
    private final Deque<Piece> pieces = new ArrayDeque<>();
    /** Done at first: a source that is chained to a join is not polled until it says that it is available. */
    private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);

    private boolean asked;
    private boolean noMore;
    private long rowsLeft;

    ScanReader(SourceReaderContext context, CatalogEndpoint endpoint, Scan scan) {
        this.context = context;
        this.client = new EngineClient(endpoint);
        this.scan = scan;
        this.converter = new FlinkRows(scan.columns(), scan.infinities());
        Long stampMillis = scan.stampMillis();
        this.stamp = stampMillis == null ? null : GenericRowData.of(TimestampData.fromEpochMillis(stampMillis));
        Long limit = scan.request().limit();
        this.rowsLeft = limit != null && scan.request().conditions().isEmpty() ? limit : Long.MAX_VALUE;
    }

    @Override
    public void start() {}

    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws IOException, InterruptedException {
        Piece piece = pieces.poll();
        if (piece != null) {
            if (piece.file() != null) {
                readFile(piece.file(), piece, output);
            } else {
                readRows(requireNonNull(piece.rows()), output);
            }
            return rowsLeft > 0 ? InputStatus.MORE_AVAILABLE : InputStatus.END_OF_INPUT;
        }
        if (noMore) {
            return InputStatus.END_OF_INPUT;
        }
        if (!asked) {
            asked = true;
            available = new CompletableFuture<>();
            context.sendSplitRequest();
        }
        return InputStatus.NOTHING_AVAILABLE;
    }

    private void readFile(FileSplit file, Piece piece, ReaderOutput<RowData> output) throws InterruptedException {
        try (FileRows rows = new FileRows(
                file,
                piece.fromByte(),
                piece.toByte(),
                piece.columns(),
                scan.request().conditions())) {
            boolean more = true;
            while (more) {
                more = emit(rows.next(), output);
            }
        } catch (IOException e) {
            // Not as the cause, since Flink's client shows only the innermost message.
            StreamhouseException failure = new StreamhouseException(
                    ErrorCode.UNAVAILABLE,
                    "The lake's file " + file.location() + " cannot be read (" + StreamhouseException.describe(e)
                            + "); a cluster that cannot reach the warehouse needs 'scan.through-server' = 'true'",
                    "Give the catalog that option, or the cluster access to the warehouse.");
            failure.addSuppressed(e);
            throw failure;
        }
    }

    private void readRows(RowSplit split, ReaderOutput<RowData> output) throws IOException, InterruptedException {
        try (RowFrames.Reader rows = client.rows(split, scan.columns())) {
            boolean more = true;
            while (more) {
                more = emit(rows.next(), output);
            }
        }
    }

    /** Returns whether to read on. */
    private boolean emit(@Nullable Object @Nullable [] row, ReaderOutput<RowData> output) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException("the task is being cancelled");
        }
        if (row == null) {
            return false;
        }
        RowData converted = converter.convert(RowKind.INSERT, row);
        output.collect(stamp == null ? converted : new JoinedRowData(converted, stamp));
        return --rowsLeft > 0;
    }

    @Override
    public List<Piece> snapshotState(long checkpoint) {
        return List.copyOf(pieces);
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return available;
    }

    @Override
    public void addSplits(List<Piece> given) {
        pieces.addAll(given);
        asked = false;
        available.complete(null);
    }

    @Override
    public void notifyNoMoreSplits() {
        noMore = true;
        available.complete(null);
    }

    @Override
    public void close() {}
}
