package io.streamhouse.server.feed;

import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.storage.row.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts, in a reader's position, the entries of a stream that were trimmed before it had read them. They are numbered without gaps. */
record MissedEntries(Catalog catalog) {
    private static final Logger LOG = LoggerFactory.getLogger(MissedEntries.class);

    /** The position that the steps have reached, with the request's count carried on. */
    FeedPosition count(Table table, FeedRequest request, List<Step> steps, FeedPosition reached) {
        Generation generation = table.generation();
        if (generation == null || !generation.schema().isStream() || request.trims()) {
            return reached;
        }
        FeedPosition from = request.position();
        FeedPosition.Entries entries =
                steps.isEmpty() ? withoutAny(table, from, reached) : after(from.entries(), steps);
        if (entries.missed() > from.missedEntries()) {
            LOG.warn(
                    "{} entries of {} were trimmed before {} had read them",
                    entries.missed() - from.missedEntries(),
                    table.name(),
                    request.reader() == null ? "a reader" : request.reader().name());
        }
        return reached.with(entries);
    }

    /** For the start of a snapshot, which owes every entry that there is. */
    FeedPosition fromOldest(Table table, FeedPosition start) {
        return start.entries() == null
                ? start
                : start.with(new FeedPosition.Entries(
                        StreamLog.Head.of(catalog, table).first(), 0));
    }

    private static FeedPosition.Entries after(FeedPosition.@Nullable Entries before, List<Step> steps) {
        long next = before == null ? Long.MAX_VALUE : before.next();
        long missed = before == null ? 0 : before.missed();
        for (Step step : steps) {
            long number = Key.wrap(step.key()).asLong();
            missed += Math.max(0, number - next);
            next = number + 1;
        }
        return new FeedPosition.Entries(next, missed);
    }

    /** All that was due may be gone, and no later entry need ever come to show it. */
    private FeedPosition.Entries withoutAny(Table table, FeedPosition from, FeedPosition reached) {
        FeedPosition.Entries before = from.entries();
        if (before == null) {
            // The head may be past the position. Too high a number counts nothing, and the first entry corrects it.
            return new FeedPosition.Entries(StreamLog.Head.of(catalog, table).end(), 0);
        }
        if (from.isWhole() && from.generation() == reached.generation() && from.offset() == reached.offset()) {
            return before;
        }
        long end = StreamLog.Head.of(catalog, table).end();
        // Asked second, so that the head is the position's own if the stream has not moved. If it has, the next read
        // counts.
        TablePoint latest =
                catalog.store().image().cut(table.sourceId()).cut().tables().get(table.id());
        return latest != null && Positions.reaches(reached, latest)
                ? new FeedPosition.Entries(end, before.missed() + Math.max(0, end - before.next()))
                : before;
    }
}
