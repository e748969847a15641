package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.server.reflexes.ReflexStore.KeyState;
import io.streamhouse.server.tables.Outage;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides when a reflex fires. It goes by the times of commits and cuts alone, so a backlog fires as it would have live. */
final class Trigger {
    private final Reflex reflex;
    private final ReflexStore store;
    private final RowCodec keys;
    private final Deque<Outage> pauses = new ArrayDeque<>();

    /** No key wakes before this. */
    private long wakeMicros = Long.MIN_VALUE;

    Trigger(Reflex reflex, ReflexStore store) {
        this.reflex = reflex;
        this.store = store;
        keys = new RowCodec(reflex.partition().stream().map(reflex.types()::get).toList());
    }

    /** Without partitions there is one key, which can be absent from the very start. */
    void begin(long micros) {
        if (reflex.condition() == null && reflex.partition().isEmpty()) {
            see(micros, new Object[reflex.columns().size()], true);
        }
    }

    /** Takes an inserted or updated row. For absence every row is a match. */
    void see(long micros, @Nullable Object[] row, boolean matches) {
        advance(micros - 1);
        Long lasting = reflex.lastingMicros();
        if (lasting == null && (!matches || reflex.suppressionMicros() == 0)) {
            if (matches) {
                store.fire(micros, store.encode(row));
            }
            return;
        }
        byte[] key = key(row);
        KeyState state =
                store.find(key).orElseGet(() -> new KeyState(key, null, false, Long.MIN_VALUE, ReflexStore.NEVER));
        if (!matches) {
            end(state, micros);
        } else if (lasting == null && micros < state.quietMicros()) {
            store.count(ReflexStore.SUPPRESSED, 1);
        } else if (lasting == null) {
            fire(state, micros, store.encode(row));
        } else if (!state.holds() || reflex.condition() == null) {
            // A suppression only puts it off: what is still so when the window ends has not been told yet.
            long due = Math.max(micros + lasting, state.quietMicros());
            if (due == micros) {
                fire(state, micros, store.encode(row));
            } else {
                put(new KeyState(key, store.encode(row), true, state.quietMicros(), due));
            }
        } else if (state.row() != null) {
            put(new KeyState(key, store.encode(row), true, state.quietMicros(), state.wakeMicros()));
        }
    }

    void delete(long micros, @Nullable Object[] row) {
        if (reflex.keyIsRow()) {
            advance(micros - 1);
            store.find(key(row)).ifPresent(state -> end(state, micros));
        }
    }

    /** An update that takes a row to another key deletes it from the old one. */
    void move(long micros, @Nullable Object[] before, @Nullable Object[] after) {
        if (reflex.keyIsRow() && !Arrays.equals(key(before), key(after))) {
            delete(micros, before);
        }
    }

    /** Whether anything fires because time has passed. */
    boolean waits() {
        Long lasting = reflex.lastingMicros();
        return lasting != null && lasting > 0;
    }

    /** These times, in order and not yet reached, are to count for no wait. They must have been passed before the next commit. */
    void pauseDuring(List<Outage> times) {
        pauses.addAll(times);
    }

    /** No row that is yet to come was committed at or before this time. */
    void advance(long micros) {
        while (!pauses.isEmpty() && pauses.element().toMicros() <= micros) {
            Outage pause = pauses.remove();
            wakeUntil(pause.fromMicros());
            store.postpone(pause.toMicros() - pause.fromMicros());
        }
        wakeUntil(micros);
    }

    private void wakeUntil(long micros) {
        while (wakeMicros <= micros) {
            KeyState first = store.first().orElse(null);
            wakeMicros = first == null ? ReflexStore.NEVER : first.wakeMicros();
            if (first == null || wakeMicros > micros) {
                return;
            }
            if (first.row() == null) {
                store.forget(first.key());
            } else {
                fire(first, first.wakeMicros(), first.row());
            }
        }
    }

    /** Until then, time alone changes nothing. */
    long wakeMicros() {
        return wakeMicros;
    }

    private void fire(KeyState state, long micros, byte[] row) {
        store.fire(micros, row);
        long quiet = micros + reflex.suppressionMicros();
        if (reflex.condition() != null && reflex.lastingMicros() != null) {
            put(new KeyState(state.key(), null, true, quiet, ReflexStore.NEVER));
        } else {
            rest(state.key(), quiet, micros);
        }
    }

    private void end(KeyState state, long micros) {
        if (state.holds()) {
            rest(state.key(), state.quietMicros(), micros);
        }
    }

    private void rest(byte[] key, long quietMicros, long micros) {
        if (quietMicros > micros) {
            put(new KeyState(key, null, false, quietMicros, quietMicros));
        } else {
            store.forget(key);
        }
    }

    private void put(KeyState state) {
        store.put(state);
        wakeMicros = Math.min(wakeMicros, state.wakeMicros());
    }

    private byte[] key(@Nullable Object[] row) {
        return keys.encode(
                (byte) 0, reflex.partition().stream().map(index -> row[index]).toArray());
    }
}
