package io.streamhouse.server.views;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedFrames;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.sql.view.Plan;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Feeds one scan of a plan, up to a given commit and no further, so that all tables of a source stand at one cut. */
final class ViewInput {
    /** For a table that cannot be read just now, such as one that is being copied again. */
    private static final long WAIT_MILLIS = 1_000;

    private final ChangeFeed feed;
    private final Plan.Scan scan;
    private final Consumer<Change> flow;
    private final Deque<Change> ahead = new ArrayDeque<>();
    private boolean stalled;
    private FeedPosition position = FeedPosition.snapshot();

    /** Goes on from what {@link #saved} gave, if there is that. */
    ViewInput(ChangeFeed feed, Plan.Scan scan, byte @Nullable [] saved, Consumer<Change> flow) throws IOException {
        this.feed = feed;
        this.scan = scan;
        this.flow = flow;
        if (saved != null) {
            take(FeedFrames.read(new ByteArrayInputStream(saved), scan.columns()));
        }
    }

    long tableId() {
        return scan.tableId();
    }

    /** Gives the table's rows, unless it has before. */
    void start() {
        if (position.tableId() != 0) {
            return;
        }
        while (!position.isWhole()) {
            read();
            give(Long.MAX_VALUE);
        }
    }

    /** The time must be that of a cut which was made after {@link #start} returned, or the last one before. */
    void advanceTo(long micros) {
        give(micros);
        while (ahead.isEmpty() && position.completeMicros() < micros) {
            read();
            give(micros);
        }
    }

    private void give(long micros) {
        while (!ahead.isEmpty() && ahead.element().micros() <= micros) {
            flow.accept(ahead.remove());
        }
    }

    private void read() {
        FeedBatch batch = feed.read(
                new FeedRequest(scan.table(), scan.columns(), position, stalled ? WAIT_MILLIS : 0).withTrims());
        stalled = batch.position().equals(position);
        take(batch);
        // The feed goes by the columns' ids, but the query by their names.
        for (Column now : batch.columns()) {
            if (scan.columns().stream()
                    .anyMatch(used -> used.id() == now.id() && !used.name().equals(now.name()))) {
                throw new StreamhouseException(
                        ErrorCode.SCHEMA_CHANGED,
                        "A column of " + scan.table() + " has been renamed",
                        "The view is planned anew.");
            }
        }
        if (position.tableId() != 0 && position.tableId() != scan.tableId()) {
            throw new StreamhouseException(
                    ErrorCode.POSITION_LOST, scan.table() + " has just been replaced", "The view is made anew.");
        }
    }

    private void take(FeedBatch batch) {
        ahead.addAll(batch.changes());
        position = batch.position();
    }

    /** The position, and the changes before it that have not been given. */
    byte[] saved() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        FeedFrames.write(new FeedBatch(List.copyOf(ahead), position, false, List.of(), null), scan.columns(), bytes);
        return bytes.toByteArray();
    }
}
