package io.streamhouse.server.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedPosition.Phase;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.hot.LogLostException;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides where one request's steps come from: the changelog if it still has them, and otherwise history.
 *
 * @param plan the table's rows at the latest cut
 * @param timeline as it was no earlier than the plan
 * @param history plans all the table's versions, at that cut or a later one; the plan is held until the request ends
 * @param appendsOnly whether the table is a stream whose trimming is not to show
 * @param ended the last plan of a generation, by its id, if that is still held
 */
record Opening(
        ReadPlan plan,
        Timeline timeline,
        Supplier<HistoryPlan> history,
        LongFunction<@Nullable ReadPlan> ended,
        List<Column> columns,
        boolean appendsOnly,
        TableRows storage,
        FeedLimits limits) {

    /** Whether history has the table's changes by the times of their commits. */
    static boolean replays(Timeline timeline) {
        return !timeline.lives().isEmpty() && timeline.eventTimeId() == null;
    }

    Cursor open(FeedPosition asked) {
        if (asked.tableId() == 0) {
            return start(asked);
        }
        Timeline.Erasure erasure = timeline.erasure();
        boolean erasedSince = erasure != null
                && asked.generation() < erasure.generation()
                && erasure.generation() <= generation().id()
                && !appendsOnly
                && !Positions.isOfVersions(asked);
        return erasedSince ? acrossErasure(asked, requireNonNull(erasure)) : resume(asked);
    }

    private Cursor start(FeedPosition asked) {
        return switch (asked.phase()) {
            case START_LATEST -> resume(Positions.atCut(Phase.CHANGES, plan));
            case START_SNAPSHOT -> resume(Positions.atCut(Phase.SNAPSHOT, plan));
            case START_VERSIONS -> hasEventTimeVersions() ? versionsAnew() : earliest();
            case START_EARLIEST -> earliest();
            default -> atTime(Positions.moved(asked, tableId(), generation().id(), Step.NO_OFFSET));
        };
    }

    private Cursor earliest() {
        if (appendsOnly) {
            return resume(Positions.at(
                    Phase.CHANGES, tableId(), Long.MIN_VALUE, generation().id(), Step.NO_OFFSET));
        }
        if (!replays(timeline)) {
            return resume(Positions.atCut(Phase.SNAPSHOT, plan));
        }
        HistoryPlan past = history.get();
        long micros = HistorySteps.afterGap(past, past.kept().fromMicros());
        return replay(
                past,
                Positions.at(Phase.SNAPSHOT, tableId(), micros, generation().id(), Step.NO_OFFSET));
    }

    private Cursor atTime(FeedPosition from) {
        if (appendsOnly) {
            return resume(from);
        }
        if (!replays(timeline)) {
            throw new StreamhouseException(
                    ErrorCode.TIME_NOT_KEPT,
                    plan.table().name() + " keeps no history by the times of its commits",
                    "Start from a snapshot, or from the latest cut.");
        }
        HistoryPlan past = history.get();
        past.kept().require(plan.table().name(), from.micros(), from.micros());
        return replay(past, from);
    }

    private Cursor resume(FeedPosition from) {
        if (from.phase() == Phase.VERSIONS_SNAPSHOT) {
            return from.generation() == generation().id() ? versions(from) : versionsAnew();
        }
        if (from.generation() == generation().id() && from.offset() >= 0) {
            try {
                return fromLog(from);
            } catch (LogLostException e) {
                return withoutLog(from);
            }
        }
        return withoutLog(from);
    }

    private Cursor fromLog(FeedPosition from) {
        if (from.phase() == Phase.SNAPSHOT) {
            return cursor(from, steps -> {
                new LogSteps(steps, storage, appendsOnly)
                        .rows(plan, from.offset(), new Steps.Place(true, from.micros(), from.offset()), startMicros());
                return Positions.at(Phase.CHANGES, tableId(), from.micros(), from.generation(), from.offset());
            });
        }
        Integer eventTime = from.phase() == Phase.VERSIONS ? plan.schema().indexOf(eventTimeId()) : null;
        FeedPosition end = Positions.atCut(from.phase(), plan);
        return cursor(
                from,
                steps -> new LogSteps(steps, storage, appendsOnly)
                        .changes(generation(), from, Positions.point(plan), end, eventTime, limits.logChanges()));
    }

    private Cursor withoutLog(FeedPosition from) {
        FeedPosition end = Positions.atCut(Phase.CHANGES, plan);
        if (from.phase() == Phase.VERSIONS) {
            return versionsAnew();
        }
        if (appendsOnly) {
            return cursor(from, steps -> {
                new LogSteps(steps, storage, appendsOnly).entries(plan, from);
                return end;
            });
        }
        if (replays(timeline)) {
            HistoryPlan past = history.get();
            requireKept(past, from);
            return replay(past, from);
        }
        ReadPlan last = from.generation() == generation().id() ? null : ended.apply(from.generation());
        if (last == null || !from.isWhole() || from.offset() < 0 || !exists(from.generation())) {
            throw lost(
                    "the changelog no longer reaches there, and the table keeps no history by the times of its commits");
        }
        return orLost(() -> cursor(from, steps -> {
            new LogSteps(steps, storage, appendsOnly).replacement(last, from.offset(), plan);
            return end;
        }));
    }

    /** A reader that has begun may go on through versions that have expired, for as long as their files are there. */
    private void requireKept(HistoryPlan past, FeedPosition from) {
        long needed =
                HistorySteps.beforeGap(past, Positions.isInSnapshot(from) ? from.micros() : from.completeMicros());
        long stored = timeline.volumes().isEmpty()
                ? Long.MAX_VALUE
                : timeline.volumes().get(0).openedMicros();
        if (needed < Math.min(past.kept().fromMicros(), stored)
                || HistorySteps.afterGap(past, from.micros()) != from.micros()) {
            throw lost("neither the changelog nor history reaches there any more");
        }
    }

    private Cursor replay(HistoryPlan past, FeedPosition from) {
        ReadPlan present = presentOf(past);
        return cursor(from, steps -> {
            new HistorySteps(past, steps, storage).changes(from);
            return Positions.atCut(Phase.CHANGES, present);
        });
    }

    /** History has lost what was erased, so it cannot say what a reader that is behind has yet to take back. */
    private Cursor acrossErasure(FeedPosition from, Timeline.Erasure erasure) {
        TablePoint last = erasure.replaced();
        if (erasure.tookRows() || from.generation() != last.generation() || from.offset() < 0) {
            throw lost("keys have been erased since");
        }
        if (from.offset() == last.offset()) {
            return resume(Positions.moved(from, tableId(), erasure.generation(), erasure.offset()));
        }
        if (Positions.isInSnapshot(from) || generation().id() != erasure.generation() || !exists(last.generation())) {
            throw lost("keys have been erased since");
        }
        Generation old = new Generation(last.generation(), plan.schema());
        FeedPosition end = Positions.at(Phase.CHANGES, tableId(), erasure.micros(), last.generation(), last.offset());
        return orLost(() -> cursor(
                from,
                steps -> new LogSteps(steps, storage, appendsOnly)
                        .changes(old, from, last, end, null, limits.logChanges())));
    }

    /** A version that is given again changes nothing, so these readers can always start over. */
    private Cursor versionsAnew() {
        return versions(Positions.atCut(Phase.VERSIONS_SNAPSHOT, plan));
    }

    private Cursor versions(FeedPosition from) {
        FeedPosition end = Positions.at(Phase.VERSIONS, tableId(), from.micros(), from.generation(), from.offset());
        return closingOnFailure(
                steps -> new Cursor(steps, new HistorySteps(history.get(), steps, storage).versions(from), from, end));
    }

    private Cursor cursor(FeedPosition from, Function<Steps, FeedPosition> fill) {
        return closingOnFailure(steps -> {
            FeedPosition end = fill.apply(steps);
            return new Cursor(steps, steps.sorted(), from, end);
        });
    }

    private Cursor closingOnFailure(Function<Steps, Cursor> open) {
        Steps steps = new Steps(plan, columns, storage);
        try {
            return open.apply(steps);
        } catch (RuntimeException | Error e) {
            steps.close();
            throw e;
        }
    }

    private Cursor orLost(Supplier<Cursor> open) {
        try {
            return open.get();
        } catch (LogLostException e) {
            throw lost("the changelog no longer reaches there");
        }
    }

    private ReadPlan presentOf(HistoryPlan past) {
        ReadPlan present =
                requireNonNull(past.stretches().get(past.stretches().size() - 1).rows());
        if (!generation().equals(requireNonNull(present.tail()).generation())) {
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, plan.table().name() + " has just been replaced or altered", "Ask again.");
        }
        return present;
    }

    private long startMicros() {
        return timeline.lives().stream()
                .filter(life -> life.generationId() == generation().id())
                .mapToLong(Timeline.Life::startMicros)
                .findAny()
                .orElse(Long.MIN_VALUE);
    }

    private boolean hasEventTimeVersions() {
        return timeline.eventTimeId() != null && !appendsOnly;
    }

    private int eventTimeId() {
        return requireNonNull(timeline.eventTimeId());
    }

    private boolean exists(long generation) {
        return storage.hot().generations().contains(generation);
    }

    private Generation generation() {
        return requireNonNull(plan.tail()).generation();
    }

    private long tableId() {
        return plan.table().id();
    }

    private StreamhouseException lost(String why) {
        return Positions.lost(plan.table().name(), why);
    }
}
