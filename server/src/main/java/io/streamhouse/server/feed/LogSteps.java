package io.streamhouse.server.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.history.PastVersion;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.LogLostException;
import io.streamhouse.storage.lake.RowChange;
import io.streamhouse.storage.row.Version;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds steps in a generation's changelog and its lake snapshot. */
final class LogSteps {
    /** Ends the reading of a backlog at a commit. */
    private static final class Enough extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Enough() {
            super(null, null, false, false);
        }
    }

    private final Steps steps;
    private final TableRows storage;
    private final boolean appendsOnly;
    private Steps.@Nullable Place commit;
    private long nextOffset;
    private int read;

    LogSteps(Steps steps, TableRows storage, boolean appendsOnly) {
        this.appendsOnly = appendsOnly;
        this.steps = steps;
        this.storage = storage;
    }

    /**
     * Adds the commits after the position and up to the point, or as many as the limit allows.
     *
     * @param end the position at the point
     * @param eventTime given if every version is wanted, and not the net changes
     * @return the position after what was added
     */
    FeedPosition changes(
            Generation generation,
            FeedPosition from,
            TablePoint to,
            FeedPosition end,
            @Nullable Integer eventTime,
            int limit) {
        Steps.Input input = steps.from(generation.schema());
        nextOffset = from.offset();
        try {
            Changelog.read(table(generation), from.offset(), to, change -> {
                Steps.Place place = placeOf(change, from, limit);
                if (eventTime != null) {
                    addVersion(input, place, change, new Versioning(0, eventTime));
                } else if (!appendsOnly || !change.after().tombstone()) {
                    add(input, place, change);
                }
            });
            return end;
        } catch (Enough e) {
            return Positions.at(
                    end.phase(), end.tableId(), requireNonNull(commit).micros(), generation.id(), nextOffset);
        }
    }

    private Steps.Place placeOf(Changelog.Change change, FeedPosition from, int limit) {
        // Only a copy's rows, and a fenced writer's late delete, have a time out of turn.
        long micros = Math.max(change.after().timeMicros(), from.completeMicros() + 1);
        if (commit == null || micros > commit.micros()) {
            if (read >= limit) {
                throw new Enough();
            }
            commit = new Steps.Place(false, micros, nextOffset);
        }
        read++;
        nextOffset = change.offset() + 1;
        return commit;
    }

    private static void add(Steps.Input input, Steps.Place place, Changelog.Change change) {
        byte[] key = input.key(change.after().values());
        @Nullable Object[] before = row(change.before());
        if (before != null) {
            input.add(place, key, Steps.Fact.REPLACED, before, place.micros());
        }
        input.add(place, key, Steps.Fact.WRITTEN, row(change.after()), place.micros());
    }

    private static void addVersion(
            Steps.Input input, Steps.Place place, Changelog.Change change, Versioning versioning) {
        byte[] order = ByteBuffer.allocate(Long.BYTES).putLong(change.offset()).array();
        @Nullable Object[] after = row(change.after());
        if (after != null) {
            input.add(place, order, Steps.Fact.WRITTEN, after, versioning.beginning(after, 0));
            return;
        }
        PastVersion ended = versioning.replacedBy(change);
        if (ended != null) {
            input.add(place, order, Steps.Fact.ENDED, ended.values(), requireNonNull(ended.toMicros()));
        }
    }

    /**
     * Adds the rows that the plan's generation had at an offset, which may lie before its lake snapshot or after it.
     *
     * @param startMicros no row shows an earlier time
     */
    void rows(ReadPlan plan, long offset, Steps.Place place, long startMicros) {
        ReadPlan.Tail tail = requireNonNull(plan.tail());
        HotTable table = table(tail.generation());
        if (offset != tail.from() && Math.min(offset, tail.from()) < table.startOffset()) {
            throw new LogLostException("the changelog starts at offset " + table.startOffset());
        }
        LakeSnapshot snapshot = plan.lake();
        if (snapshot != null) {
            Steps.Input stored = steps.from(snapshot.schema());
            storage.lake()
                    .read(
                            plan.table().lake(),
                            snapshot,
                            (row, micros) -> stored.add(place, Steps.Fact.WRITTEN, row, Math.max(micros, startMicros)));
        }
        Steps.Input logged = steps.from(plan.schema());
        boolean undo = offset < tail.from();
        Changelog.read(table, Math.min(offset, tail.from()), upTo(tail.to(), Math.max(offset, tail.from())), change -> {
            Version version = undo ? change.before() : change.after();
            logged.add(
                    place,
                    logged.key(change.after().values()),
                    undo ? Steps.Fact.RESTORED : Steps.Fact.WRITTEN,
                    row(version),
                    version == null ? 0 : Math.max(version.timeMicros(), startMicros));
        });
    }

    /** Adds the rows of a stream, each in the commit that appended it, from a time on. */
    void entries(ReadPlan plan, FeedPosition from) {
        Steps.Input input = steps.from(plan.schema());
        try (Stream<RowChange> rows = storage.of(plan, () -> {})) {
            rows.forEach(row -> {
                boolean old = Positions.isInSnapshot(from) && row.timeMicros() <= from.micros();
                if (old || row.timeMicros() > from.completeMicros()) {
                    Steps.Place place = new Steps.Place(old, old ? from.micros() : row.timeMicros(), Step.NO_OFFSET);
                    input.add(place, Steps.Fact.WRITTEN, row.values(), row.timeMicros());
                }
            });
        }
    }

    /** Adds one commit, at the present plan's cut, that takes the rows of an ended generation at an offset to the present ones. */
    void replacement(ReadPlan ended, long offset, ReadPlan present) {
        Steps.Place place = new Steps.Place(false, present.asOfMicros(), Step.NO_OFFSET);
        try (Steps old = new Steps(ended, ended.schema().columns(), storage)) {
            new LogSteps(old, storage, false).rows(ended, offset, place, 0);
            Steps.Input input = steps.from(ended.schema());
            Supplier<@Nullable Step> rows = old.sorted();
            for (Step row = rows.get(); row != null; row = rows.get()) {
                input.add(place, Steps.Fact.ENDED, row.change().row(), place.micros());
            }
        }
        rows(present, Positions.point(present).offset(), place, place.micros());
    }

    private HotTable table(Generation generation) {
        return storage.hot().table(generation);
    }

    private static TablePoint upTo(TablePoint point, long offset) {
        return new TablePoint(point.generation(), offset, point.voids(), point.revision());
    }

    private static @Nullable Object @Nullable [] row(@Nullable Version version) {
        return version == null || version.tombstone() ? null : version.values();
    }
}
