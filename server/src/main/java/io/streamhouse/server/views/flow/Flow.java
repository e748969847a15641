package io.streamhouse.server.views.flow;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Calculator;
import io.streamhouse.sql.view.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A plan's steps over a state file. The state is whole only after {@link #flush}. For one thread. */
public final class Flow {
    private final Supplier<Space> spaces;
    private final Space notes;
    private final Calculator calculator;
    private final Output output;
    /** Each comes after the one that it feeds. */
    private final List<Step> steps = new ArrayList<>();

    private final List<Step> scans = new ArrayList<>();

    /** Without a plan, rows are given to the {@link #output} itself. */
    public Flow(@Nullable Plan plan, List<DataType> types, StateFile file, Calculator calculator) {
        this.calculator = calculator;
        spaces = Space.series(file);
        notes = spaces.get();
        output = new Output(
                plan == null
                        ? types.stream()
                                .map(type -> new Plan.Slot(type.sql(), type, false))
                                .toList()
                        : plan.slots(),
                spaces.get());
        steps.add(output);
        if (plan != null) {
            connect(plan, output);
        }
    }

    private void connect(Plan plan, Step next) {
        if (plan instanceof Plan.Compute compute) {
            connect(compute.input(), added(ComputeStep.of(compute, calculator, next)));
        } else if (plan instanceof Plan.Aggregate aggregate) {
            connect(aggregate.input(), added(new AggregateStep(aggregate, spaces.get(), next)));
        } else if (plan instanceof Plan.Join join) {
            Space space = spaces.get();
            connect(join.left(), new JoinSide(join, true, space, next));
            connect(join.right(), new JoinSide(join, false, space, next));
        } else if (plan instanceof Plan.Union union) {
            union.inputs().forEach(input -> connect(input, next));
        } else {
            scans.add(next);
        }
    }

    private Step added(Step step) {
        steps.add(step);
        return step;
    }

    /** Takes a change of one of the plan's {@linkplain Plan#scans scans}. */
    public void change(int scan, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        if (Arrays.deepEquals(before, after)) {
            return;
        }
        // The new row goes first, so that an outer join does not lose its partner in between.
        if (after != null) {
            scans.get(scan).accept(after, 1);
        }
        if (before != null) {
            scans.get(scan).accept(before, -1);
        }
    }

    /** Turns the changes so far into the output's writes. */
    public void flush() {
        for (int at = steps.size() - 1; at >= 0; at--) {
            steps.get(at).flush();
        }
    }

    public Output output() {
        return output;
    }

    /** Something of the caller's own that is stored with the state. */
    public byte @Nullable [] note(int number) {
        return notes.get(Space.bytes(number));
    }

    public void note(int number, byte[] value) {
        notes.put(Space.bytes(number), value);
    }
}
