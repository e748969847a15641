package io.streamhouse.server.views.flow;

import static java.util.Objects.requireNonNull;

import io.streamhouse.sql.view.Plan;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The view's rows, each with its number in the table, and the writes that the table has yet to get. A row that takes the place of one
 * with the same identifying columns takes its number too, so whoever follows the view sees an update.
 */
public final class Output implements Step {
    private static final byte[] LAST_NUMBER = {0};

    private final Rows rows;
    private final Rows identities;
    private final int[] identifying;
    private final Space counters;
    private final Space stored;
    private final Space pending;
    private final Space freed;
    private final Space writes;
    private long lastNumber;

    Output(List<Plan.Slot> slots, Space space) {
        rows = new Rows(slots.stream().map(Plan.Slot::stored).toList());
        identifying = IntStream.range(0, slots.size())
                .filter(at -> slots.get(at).identifies())
                .toArray();
        identities = new Rows(Arrays.stream(identifying)
                .mapToObj(at -> slots.get(at).stored())
                .toList());
        counters = space.within(0);
        stored = space.within(1);
        pending = space.within(2);
        freed = space.within(3);
        writes = space.within(4);
        byte[] last = counters.get(LAST_NUMBER);
        lastNumber = last == null ? 0 : Space.number(last);
    }

    /** Takes note of a row that the table has. */
    public void adopt(@Nullable Object[] row, long number) {
        stored.within(rows.exact(row)).put(Space.bytes(number), Space.NOTHING);
        lastNumber = Math.max(lastNumber, number);
    }

    /** Takes back every row, so that those which come before the next flush are all there are. */
    public void retractAll() {
        stored.forEach((key, nothing) -> pending.count(Arrays.copyOf(key, key.length - Long.BYTES), -1, Space.NOTHING));
    }

    @Override
    public void accept(@Nullable Object[] row, long weight) {
        pending.count(rows.exact(row), weight, Space.NOTHING);
    }

    @Override
    public void flush() {
        pending.forEach((row, weight) -> {
            for (long left = Space.number(weight); left < 0; left++) {
                byte[] number =
                        requireNonNull(take(stored.within(row)), "a row was taken back that the view does not have");
                freed.within(identity(row)).put(number, Space.NOTHING);
                writes.put(number, Space.NOTHING);
            }
        });
        boolean anyFreed = !freed.isEmpty();
        pending.forEach((row, weight) -> {
            for (long left = Space.number(weight); left > 0; left--) {
                byte[] reused = anyFreed ? take(freed.within(identity(row))) : null;
                byte[] number = reused == null ? Space.bytes(++lastNumber) : reused;
                stored.within(row).put(number, Space.NOTHING);
                writes.put(number, row);
            }
        });
        pending.clear();
        freed.clear();
        counters.put(LAST_NUMBER, Space.bytes(lastNumber));
    }

    private static byte @Nullable [] take(Space numbers) {
        StateFile.Entry first = numbers.edge(false);
        if (first == null) {
            return null;
        }
        numbers.remove(first.key());
        return first.key();
    }

    private byte[] identity(byte[] bytes) {
        @Nullable Object[] row = rows.read(bytes);
        return identities.key(Arrays.stream(identifying).mapToObj(at -> row[at]).toArray());
    }

    public boolean hasWrites() {
        return !writes.isEmpty();
    }

    /** Gives each number with its new row, or with null if the row is deleted. */
    public void writes(ObjLongConsumer<@Nullable Object @Nullable []> write) {
        writes.forEach((number, row) -> write.accept(row.length == 0 ? null : rows.read(row), Space.number(number)));
    }

    public void forgetWrites() {
        writes.clear();
    }
}
