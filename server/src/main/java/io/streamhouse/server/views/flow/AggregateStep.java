package io.streamhouse.server.views.flow;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sql.view.Plan;
import io.streamhouse.storage.row.Key;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps totals for each group, and for MIN, MAX and DISTINCT how often the group has each value, in the order of the values. It
 * gives a group's new row only when it is flushed, so later steps see none that a transaction merely passes through.
 */
final class AggregateStep implements Step {
    private static final long HELD_BYTES = 1 << 20;

    /** One group, and the changes to its values that are not stored yet. */
    private static final class Group {
        private final List<Total> totals = new ArrayList<>();
        private final Map<Value, Long> values = new HashMap<>();
        private long rows;
        private byte[] given = Space.NOTHING;
    }

    /** A value of a column, by its sorting bytes. */
    private record Value(int column, Key order, Key bytes) {}

    /** How the values of one column are stored. */
    private record Listed(TableSchema schema, Rows rows) {}

    private final Plan.Aggregate plan;
    private final Step next;
    private final Space groups;
    private final Space values;
    private final Space changed;
    private final Rows keys;
    private final Rows results;
    private final Map<Integer, Listed> listed = new HashMap<>();
    private final Map<Key, Group> held = new HashMap<>();
    private long heldBytes;

    AggregateStep(Plan.Aggregate plan, Space space, Step next) {
        this.plan = plan;
        this.next = next;
        groups = space.within(0);
        values = space.within(1);
        changed = space.within(2);
        keys = new Rows(plan.types().subList(0, plan.keys()));
        results = new Rows(plan.types());
        for (Plan.Call call : plan.calls()) {
            if (call.distinct() || isExtreme(call)) {
                DataType type = plan.input().types().get(call.column());
                TableSchema schema = new TableSchema(List.of(new Column(1, "value", type)), List.of(0));
                listed.put(call.column(), new Listed(schema, new Rows(List.of(type))));
            }
        }
    }

    private static boolean isExtreme(Plan.Call call) {
        return call.fold() == Plan.Fold.MIN || call.fold() == Plan.Fold.MAX;
    }

    @Override
    public void accept(@Nullable Object[] row, long weight) {
        Group group =
                held.computeIfAbsent(Key.wrap(keys.key(Arrays.copyOf(row, plan.keys()))), key -> load(key.bytes()));
        group.rows += weight;
        for (int at = 0; at < plan.calls().size(); at++) {
            Plan.Call call = plan.calls().get(at);
            Object value = row[call.column()];
            if (value != null && !call.distinct() && !isExtreme(call)) {
                group.totals.get(at).add(call.fold(), value, weight);
            }
        }
        listed.forEach((column, form) -> {
            if (row[column] != null) {
                @Nullable Object[] value = {Rows.canonical(row[column])};
                group.values.merge(
                        new Value(
                                column,
                                Key.of(form.schema(), value),
                                Key.wrap(form.rows().exact(value))),
                        weight,
                        Long::sum);
            }
        });
        heldBytes += Rows.size(row);
        if (heldBytes >= HELD_BYTES) {
            held.forEach((key, each) -> {
                storeValues(key.bytes(), each);
                store(key.bytes(), each);
                changed.put(key.bytes(), Space.NOTHING);
            });
            release();
        }
    }

    @Override
    public void flush() {
        if (plan.keys() == 0) {
            // Without GROUP BY there is a row even when there is no input.
            held.computeIfAbsent(Key.wrap(keys.key(new Object[0])), key -> load(key.bytes()));
        }
        held.forEach((key, group) -> give(key.bytes(), group));
        release();
        changed.forEach((key, nothing) -> give(key, load(key)));
        changed.clear();
    }

    private void release() {
        held.clear();
        heldBytes = 0;
    }

    private void storeValues(byte[] key, Group group) {
        group.values.forEach((value, weight) -> {
            if (weight != 0) {
                long before = values.within(key)
                        .within(value.column())
                        .count(value.order().bytes(), weight, value.bytes().bytes());
                if (before == 0 || before + weight == 0) {
                    countDistinct(group, value, before == 0 ? 1 : -1);
                }
            }
        });
    }

    private void countDistinct(Group group, Value value, int weight) {
        for (int at = 0; at < plan.calls().size(); at++) {
            Plan.Call call = plan.calls().get(at);
            if (call.column() == value.column() && call.distinct() && !isExtreme(call)) {
                group.totals
                        .get(at)
                        .add(call.fold(), valueOf(call, value.bytes().bytes()), weight);
            }
        }
    }

    private Object valueOf(Plan.Call call, byte[] bytes) {
        return requireNonNull(requireNonNull(listed.get(call.column())).rows().read(bytes)[0]);
    }

    private void give(byte[] key, Group group) {
        storeValues(key, group);
        byte[] before = group.given;
        if (group.rows == 0 && plan.keys() > 0) {
            group.given = Space.NOTHING;
            groups.remove(key);
        } else {
            group.given = results.exact(row(key, group));
            store(key, group);
        }
        if (!Arrays.equals(before, group.given)) {
            pass(group.given, 1);
            pass(before, -1);
        }
    }

    private void pass(byte[] row, long weight) {
        if (row.length > 0) {
            next.accept(results.read(row), weight);
        }
    }

    private @Nullable Object[] row(byte[] key, Group group) {
        @Nullable Object[] row = Arrays.copyOf(keys.read(key), plan.slots().size());
        for (int at = 0; at < plan.calls().size(); at++) {
            Plan.Call call = plan.calls().get(at);
            row[plan.keys() + at] = isExtreme(call)
                    ? extreme(key, call)
                    : group.totals
                            .get(at)
                            .result(
                                    call.fold(),
                                    plan.input().slots().get(call.column()),
                                    plan.slots().get(plan.keys() + at).stored());
        }
        return row;
    }

    private @Nullable Object extreme(byte[] key, Plan.Call call) {
        StateFile.Entry edge = values.within(key).within(call.column()).edge(call.fold() == Plan.Fold.MAX);
        return edge == null ? null : valueOf(call, Arrays.copyOfRange(edge.value(), Long.BYTES, edge.value().length));
    }

    private Group load(byte[] key) {
        Group group = new Group();
        byte[] stored = groups.get(key);
        if (stored == null) {
            plan.calls().forEach(call -> group.totals.add(new Total()));
            return group;
        }
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(stored))) {
            group.rows = in.readLong();
            for (int at = 0; at < plan.calls().size(); at++) {
                group.totals.add(Total.read(in));
            }
            group.given = in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return group;
    }

    private void store(byte[] key, Group group) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeLong(group.rows);
            for (Total total : group.totals) {
                total.write(out);
            }
            out.write(group.given);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        groups.put(key, bytes.toByteArray());
    }
}
