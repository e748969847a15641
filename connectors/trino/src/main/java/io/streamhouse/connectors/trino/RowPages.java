package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.table.Column;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The rows that the server streams. Another thread reads one page ahead, from when Trino first asks for one. */
final class RowPages implements ConnectorPageSource {
    private static final int MAX_PAGE_ROWS = 8192;

    private final EngineClient client;
    private final ExecutorService calls;
    private final RowSplit split;
    private final List<Column> sent;
    private final Output output;
    private final MemoryContext memory;
    private final int[] places;
    private final List<Type> types;
    private CompletableFuture<Page> next = CompletableFuture.completedFuture(new Page(0));
    private @Nullable Future<?> reading;
    private volatile RowFrames.@Nullable Reader rows;
    private volatile boolean ended;
    private volatile boolean finished;
    private long bytes;

    RowPages(
            EngineClient client,
            ExecutorService calls,
            RowSplit split,
            List<ScanColumn> sent,
            Output output,
            MemoryContext memory) {
        this.client = client;
        this.calls = calls;
        this.split = split;
        this.sent = sent.stream()
                .map(column -> new Column(Column.NEW, column.name(), column.type()))
                .toList();
        this.output = output;
        this.memory = memory;
        this.places = output.columns().stream().mapToInt(sent::indexOf).toArray();
        this.types = output.columns().stream().map(ScanColumn::trinoType).toList();
    }

    @Override
    public @Nullable SourcePage getNextSourcePage() {
        if (finished || !next.isDone()) {
            return null;
        }
        Page page;
        try {
            page = next.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof TrinoException known ? known : e;
        }
        finished = ended;
        if (!finished) {
            // Submitted by hand, since only that future can interrupt the thread.
            next = new CompletableFuture<>();
            next.completeAsync(() -> Failure.call(this::read), task -> reading = calls.submit(task))
                    .isDone();
        }
        bytes += page.getSizeInBytes();
        memory.setBytes(page.getRetainedSizeInBytes());
        return page.getPositionCount() == 0 ? null : SourcePage.create(page);
    }

    private Page read() {
        RowFrames.Reader reader = rows;
        if (reader == null) {
            reader = client.rows(split, sent);
            rows = reader;
        }
        // Whichever of this and close() comes second sees the other.
        if (finished) {
            closeRows();
            return new Page(0);
        }
        PageBuilder builder = new PageBuilder(types);
        while (!builder.isFull() && builder.getPositionCount() < MAX_PAGE_ROWS) {
            @Nullable Object[] row = reader.next();
            if (row == null) {
                ended = true;
                closeRows();
                break;
            }
            builder.declarePosition();
            for (int channel = 0; channel < places.length; channel++) {
                Values.write(
                        sent.get(places[channel]).type(),
                        types.get(channel),
                        builder.getBlockBuilder(channel),
                        row[places[channel]]);
            }
        }
        Page page = builder.build();
        for (int channel = 0; channel < places.length; channel++) {
            output.check(channel, page::getBlock);
        }
        return page;
    }

    @Override
    public CompletableFuture<?> isBlocked() {
        // A failure is thrown by getNextSourcePage.
        return next.isDone() ? NOT_BLOCKED : next.handle((page, failure) -> true);
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long getCompletedBytes() {
        return bytes;
    }

    @Override
    public long getReadTimeNanos() {
        return 0;
    }

    @Override
    public void close() {
        finished = true;
        if (reading != null) {
            reading.cancel(true);
        }
        closeRows();
        memory.setBytes(0);
    }

    private synchronized void closeRows() {
        RowFrames.Reader reader = rows;
        rows = null;
        try {
            if (reader != null) {
                reader.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
