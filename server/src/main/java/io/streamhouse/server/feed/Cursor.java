package io.streamhouse.server.feed;

import io.streamhouse.catalog.feed.FeedPosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands out sorted steps in batches. Losing one costs only the time to sort them again. For one thread at a time. */
final class Cursor implements AutoCloseable {
    private final Steps steps;
    private final Supplier<@Nullable Step> sorted;
    private final FeedPosition end;
    private final boolean ofVersions;
    private FeedPosition position;
    private @Nullable Step ahead;

    /** Passes over what was given before the position {@code from}. {@code end} is the position after the last step. */
    Cursor(Steps steps, Supplier<@Nullable Step> sorted, FeedPosition from, FeedPosition end) {
        this.steps = steps;
        this.sorted = sorted;
        this.end = end;
        ofVersions = Positions.isOfVersions(end);
        position = from;
        ahead = sorted.get();
        if (from.key() != null && !from.key().isEmpty()) {
            byte[] given = HexFormat.of().parseHex(from.key());
            while (ahead != null
                    && ahead.inSnapshot() == Positions.isInSnapshot(from)
                    && ahead.micros() == from.micros()
                    && Arrays.compareUnsigned(ahead.key(), given) <= 0) {
                ahead = sorted.get();
            }
        }
    }

    /** From half the limits on, the batch ends as soon as a commit does. */
    List<Step> next(FeedLimits limits) {
        List<Step> batch = new ArrayList<>();
        long bytes = 0;
        for (Step step = ahead; step != null; step = ahead) {
            batch.add(step);
            bytes += step.bytes();
            Step following = sorted.get();
            ahead = following;
            int share = following != null && following.isBeside(step) ? 1 : 2;
            if (following != null
                    && (batch.size() * share >= limits.batchChanges() || bytes * share >= limits.batchBytes())) {
                position = between(step, following);
                return batch;
            }
        }
        position = end;
        return batch;
    }

    private FeedPosition between(Step given, Step following) {
        boolean whole = !following.isBeside(given);
        return new FeedPosition(
                FeedPosition.VERSION,
                Positions.phase(given.inSnapshot() && !whole, ofVersions),
                end.tableId(),
                given.micros(),
                whole ? null : HexFormat.of().formatHex(given.key()),
                end.generation(),
                following.offset());
    }

    FeedPosition position() {
        return position;
    }

    boolean hasMore() {
        return ahead != null;
    }

    @Override
    public void close() {
        steps.close();
    }
}
