package io.streamhouse.sql.live;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's live query. It works only inside {@link #next}, on the subscriber's thread, and holds nothing but the last result
 * in between. So a slow subscriber has no queue: it gets fewer and larger differences.
 */
public final class Subscription implements AutoCloseable {
    /** For the results of all subscriptions together. */
    public static final int BUDGET_BYTES = 128 << 20;

    private static final int PASSING_STATUS = 503;

    /** Spells a row, so that rows are equal exactly when their spellings are. */
    public interface Spelling extends Function<@Nullable Object[], String> {}

    private final LiveQuery query;
    private final Duration every;
    private final Cancellation cancellation;
    private final Semaphore budgetBytes;

    private @Nullable List<Result.Field> columns;
    private HeldRows held;
    private @Nullable StreamhouseException stall;
    private long dueNanos;

    public Subscription(LiveQuery query, Duration every, Cancellation cancellation, Semaphore budgetBytes) {
        this.query = query;
        this.every = every;
        this.cancellation = cancellation;
        this.budgetBytes = budgetBytes;
        this.held = new HeldRows(budgetBytes);
    }

    /**
     * Waits until there is something to tell. The first call gives the whole result at once.
     *
     * @param patience after which it gives {@link Update.Quiet}, unless the query is running
     * @throws StreamhouseException when the subscription is cancelled, or its query fails for good
     */
    public Update next(Spelling spelling, Duration patience) {
        long quietNanos = System.nanoTime() + patience.toNanos();
        while (true) {
            if (columns != null) {
                boolean quiet = dueNanos - quietNanos > 0;
                cancellation.sleep(Duration.ofNanos((quiet ? quietNanos : dueNanos) - System.nanoTime()));
                if (quiet) {
                    return new Update.Quiet();
                }
            }
            Update update = look(spelling);
            dueNanos = System.nanoTime() + every.toNanos();
            if (update != null) {
                return update;
            }
        }
    }

    private @Nullable Update look(Spelling spelling) {
        try {
            if (columns != null && stall == null && !query.mayHaveChanged()) {
                return null;
            }
            Update update = run(spelling);
            stall = null;
            return update;
        } catch (StreamhouseException e) {
            cancellation.check();
            if (columns == null || e.code().httpStatus() != PASSING_STATUS) {
                throw e;
            }
            boolean told = stall != null && stall.code() == e.code();
            stall = e;
            return told ? null : new Update.Stalled(e);
        }
    }

    private @Nullable Update run(Spelling spelling) {
        HeldRows unused = new HeldRows(budgetBytes);
        try (Result result = query.run()) {
            List<Result.Field> shown = List.copyOf(result.columns());
            Instant asOf = result.asOf();
            HeldRows now = unused;
            for (@Nullable Object[] row = result.next(); row != null; row = result.next()) {
                now.add(spelling.apply(row));
            }
            HeldRows before = held;
            held = now;
            unused = before;
            if (!shown.equals(columns)) {
                columns = shown;
                return new Update.Whole(shown, now.rows(), asOf);
            }
            List<String> removed = before.without(now);
            List<String> added = now.without(before);
            return removed.isEmpty() && added.isEmpty() && stall == null
                    ? null
                    : new Update.Difference(removed, added, asOf);
        } finally {
            unused.close();
        }
    }

    @Override
    public void close() {
        held.close();
    }
}
