package io.streamhouse.server.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.history.Gap;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.Stretch;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.history.PastVersion;
import io.streamhouse.storage.history.TableRows;
import io.streamhouse.storage.history.Versioning;
import io.streamhouse.storage.lake.RowChange;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds steps in a table's versions. */
record HistorySteps(HistoryPlan plan, Steps steps, TableRows storage) {
    private static final long OPEN = Long.MAX_VALUE;

    private interface Visitor {
        void version(Supplier<Steps.Input> input, @Nullable Object[] row, long fromMicros, long toMicros);
    }

    /** Adds what follows the position: the rest of its snapshot, if it is in one, and the beginnings and ends of versions. */
    void changes(FeedPosition from) {
        boolean inSnapshot = Positions.isInSnapshot(from);
        long given = inSnapshot ? from.micros() : from.completeMicros();
        Steps.Place snapshot = new Steps.Place(true, given, Step.NO_OFFSET);
        visit(beforeGap(plan, given), (input, row, begins, ends) -> {
            long first = afterGap(plan, begins);
            long last = afterGap(plan, ends);
            if (first >= last || last <= given) {
                return;
            }
            if (first > given) {
                input.get().add(commit(first), Steps.Fact.WRITTEN, row, first);
            } else if (inSnapshot) {
                input.get().add(snapshot, Steps.Fact.WRITTEN, row, first);
            }
            if (last != OPEN) {
                input.get().add(commit(last), Steps.Fact.ENDED, row, last);
            }
        });
    }

    /**
     * Gives every version of a table with an event time, by key and beginning, and after each its end, unless the next takes over.
     */
    Supplier<@Nullable Step> versions(FeedPosition from) {
        visit(Long.MIN_VALUE, (input, row, begins, ends) -> {
            byte[] key = input.get().key(row);
            byte[] order = ByteBuffer.allocate(key.length + Long.BYTES)
                    .put(key)
                    .putLong(begins ^ Long.MIN_VALUE)
                    .array();
            input.get().add(new Steps.Place(true, from.micros(), from.offset()), order, Steps.Fact.WRITTEN, row, ends);
        });
        Supplier<@Nullable Step> versions = steps.sorted();
        return new Supplier<>() {
            private @Nullable Step ahead = versions.get();
            private @Nullable Step end;

            @Override
            public @Nullable Step get() {
                Step version = ahead;
                Step due = end;
                end = null;
                if (due != null || version == null) {
                    return due;
                }
                ahead = versions.get();
                byte[] order = version.key();
                long ends = version.change().micros();
                @Nullable Object[] row = version.change().row();
                if (ends < nextBeginning(version, ahead)) {
                    end = with(
                            version,
                            Arrays.copyOf(order, order.length + 1),
                            new Change(Change.Kind.DELETE, ends, row, null));
                }
                return with(version, order, new Change(Change.Kind.INSERT, beginning(version), null, row));
            }
        };
    }

    private static long nextBeginning(Step version, @Nullable Step next) {
        return next != null
                        && Arrays.equals(
                                version.key(),
                                0,
                                version.key().length - Long.BYTES,
                                next.key(),
                                0,
                                next.key().length - Long.BYTES)
                ? beginning(next)
                : OPEN;
    }

    private static long beginning(Step version) {
        return ByteBuffer.wrap(version.key()).getLong(version.key().length - Long.BYTES) ^ Long.MIN_VALUE;
    }

    private static Step with(Step step, byte[] key, Change change) {
        return new Step(true, step.micros(), key, step.offset(), change, step.bytes());
    }

    /** What happened in a gap is given as one commit at its end, so that a reader never sees the table empty in between. */
    static long afterGap(HistoryPlan plan, long micros) {
        Gap gap = gapAt(plan, micros);
        return gap == null ? micros : gap.toMicros();
    }

    /** The last time up to this one at which the rows are known. */
    static long beforeGap(HistoryPlan plan, long micros) {
        Gap gap = gapAt(plan, micros);
        return gap == null ? micros : gap.fromMicros() - 1;
    }

    private static @Nullable Gap gapAt(HistoryPlan plan, long micros) {
        for (Gap gap : plan.kept().gaps()) {
            if (gap.fromMicros() <= micros && micros < gap.toMicros()) {
                return gap;
            }
        }
        return null;
    }

    private static Steps.Place commit(long micros) {
        return new Steps.Place(false, micros, Step.NO_OFFSET);
    }

    /** In the order of their arrival, at least the versions that ended after a time. */
    private void visit(long sinceMicros, Visitor visitor) {
        for (HistoryPlan.Volume volume : plan.volumes()) {
            if (volume.snapshot().cut().timeMicros() >= sinceMicros) {
                TableSchema schema = volume.snapshot().schema();
                Supplier<Steps.Input> input =
                        lazily(schema, schema.key().subList(0, schema.key().size() - 1));
                storage.lake()
                        .read(
                                volume.target(),
                                volume.snapshot(),
                                (row, replaced) -> visitor.version(
                                        input, row, (Long) requireNonNull(row[VersionSchema.VALID_FROM]), (Long)
                                                Objects.requireNonNullElse(row[VersionSchema.VALID_TO], OPEN)));
            }
        }
        for (Stretch stretch : plan.stretches()) {
            if (stretch.endMicros() == null || stretch.endMicros() >= sinceMicros) {
                visit(stretch, visitor);
            }
        }
    }

    private void visit(Stretch stretch, Visitor visitor) {
        ReadPlan.Tail changes = stretch.changes();
        TableSchema schema = changes.generation().schema();
        Supplier<Steps.Input> input = lazily(schema, schema.key());
        Integer eventTime = plan.eventTime();
        Versioning versioning = new Versioning(
                stretch.startMicros(),
                eventTime == null ? null : plan.placeOf(plan.schema().columns().get(eventTime), schema));
        Consumer<@Nullable PastVersion> past = version -> {
            if (version != null) {
                visitor.version(
                        input,
                        version.values(),
                        version.fromMicros(),
                        Objects.requireNonNullElse(version.toMicros(), OPEN));
            }
        };
        versioning.read(storage.hot().table(changes.generation()), changes.from(), changes.to(), past);
        if (stretch.rows() == null) {
            return;
        }
        Long endMicros = stretch.endMicros();
        try (Stream<RowChange> rows = storage.of(stretch.rows(), () -> {})) {
            rows.forEach(row -> past.accept(
                    endMicros == null
                            ? new PastVersion(
                                    row.values(), versioning.beginning(row.values(), row.timeMicros()), null, 0)
                            : versioning.ended(row.values(), row.timeMicros(), endMicros)));
        }
    }

    /** A schema that does not fit the reader matters only if one of its versions does. */
    private Supplier<Steps.Input> lazily(TableSchema schema, List<Integer> key) {
        return new Supplier<>() {
            private Steps.@Nullable Input input;

            @Override
            public Steps.Input get() {
                if (input == null) {
                    input = steps.from(schema, key, plan.lineage());
                }
                return input;
            }
        };
    }
}
