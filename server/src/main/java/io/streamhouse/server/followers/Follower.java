package io.streamhouse.server.followers;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.objects.JobFactory;
import io.streamhouse.server.tables.Outage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A job's side: reads its table's feed, and tells the server how it fares. For one thread. */
public final class Follower {
    public static final long LONGEST_WAIT_MILLIS = 30_000;

    /** A busy table has a cut every few milliseconds, and each read has a fixed cost. */
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int MOST_ATTEMPTS = 10;

    private final ChangeFeed feed;
    private final FollowerCatalog catalog;
    private final FeedRequest.Reader reader;
    private FollowerCatalog.Followed table;
    private long notBeforeNanos = System.nanoTime();
    private @Nullable Map<String, Long> reportedCounts;
    private @Nullable String reportedError;

    public Follower(CatalogEndpoint endpoint, String name) {
        feed = new FeedClient(endpoint);
        catalog = CatalogClient.connect(endpoint, FollowerCatalog.class);
        reader = new FeedRequest.Reader(name, 0);
        table = catalog.table();
    }

    /** As it was at the last read. */
    public FollowerCatalog.Followed table() {
        return table;
    }

    /** The next batch, in the columns that {@code choice} takes from the table's present ones. */
    public FeedBatch read(FeedPosition position, Function<TableSchema, List<Column>> choice, long waitMillis)
            throws InterruptedException {
        for (int attempt = 1; ; attempt++) {
            TimeUnit.NANOSECONDS.sleep(notBeforeNanos - System.nanoTime());
            notBeforeNanos = System.nanoTime() + PAUSE_NANOS;
            FollowerCatalog.Followed asked = table;
            try {
                FeedBatch batch =
                        feed.read(new FeedRequest(asked.name(), choice.apply(asked.schema()), position, waitMillis)
                                .withReader(reader));
                if (!batch.columns().equals(asked.schema().visibleColumns())
                        || batch.position().generation() != position.generation()) {
                    table = catalog.table();
                }
                if (table.schema().equals(asked.schema())) {
                    boolean behind = !batch.caughtUp() && !batch.position().equals(position);
                    notBeforeNanos = behind ? System.nanoTime() : notBeforeNanos;
                    return batch;
                }
            } catch (StreamhouseException e) {
                table = catalog.table();
                boolean passing = e.code() == ErrorCode.UNAVAILABLE && attempt < MOST_ATTEMPTS;
                if (!passing && table.schema().equals(asked.schema())) {
                    throw e;
                }
            }
        }
    }

    /**
     * The times within a batch in which the lack of rows says nothing, in order: rows could not be written, or were trimmed unread.
     *
     * @param from the position that the batch follows, which is in no snapshot
     */
    public List<Outage> blindSpells(FeedPosition from, FeedBatch batch) {
        List<Outage> spells = new ArrayList<>();
        long since = from.completeMicros();
        long until = batch.position().completeMicros();
        if (batch.position().missedEntries() > from.missedEntries()) {
            // Trimming takes the oldest, so they were all before the first that is left.
            long seen =
                    batch.changes().isEmpty() ? until : batch.changes().get(0).micros() - 1;
            spells.add(new Outage(since, seen));
            since = seen;
        }
        if (until - since >= Outage.SHORTEST_MICROS) {
            for (Outage outage : catalog.outages()) {
                if (outage.toMicros() > since && outage.toMicros() <= until) {
                    spells.add(outage);
                }
            }
        }
        return spells;
    }

    /** Fails as a read would if the owner's privileges or policy have changed since the position. For a job that holds rows back. */
    public void requireStillAllowed(FeedPosition position) {
        TableName name = catalog.table().name();
        FeedBatch latest = feed.read(new FeedRequest(name, List.of(), FeedPosition.latest(), 0));
        if (!Objects.equals(latest.position().policy(), position.policy())) {
            feed.read(new FeedRequest(name, List.of(), position, 0));
        }
    }

    /** Reports the counts, and what has been missed up to the position. */
    public void report(Map<String, Long> counts, FeedPosition position, @Nullable String error) {
        report(JobFactory.withMissedEntries(counts, position.missedEntries()), error);
    }

    /** Costs nothing unless it differs from the last report. */
    public void report(Map<String, Long> counts, @Nullable String error) {
        if (!counts.equals(reportedCounts) || !Objects.equals(error, reportedError)) {
            catalog.report(counts, error);
            reportedCounts = Map.copyOf(counts);
            reportedError = error;
        }
    }
}
