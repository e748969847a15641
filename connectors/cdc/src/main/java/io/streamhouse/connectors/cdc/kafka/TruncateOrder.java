package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.connectors.cdc.kafka.message.UnfitException;
import java.util.HashMap;
import java.util.Map;

/**
 * A truncate comes through one partition and concerns them all. This refuses an event that reaches us on the wrong side
 * of it, going by when Debezium made each.
 */
final class TruncateOrder {
    /** The time of each partition's newest change, and the last truncate. */
    record State(Map<Integer, Long> newestNanos, int truncatePartition, long truncateNanos) {
        static final State NONE = new State(Map.of(), 0, 0);
    }

    private final Map<Integer, Long> newestNanos;
    private int truncatePartition;
    private long truncateNanos;

    TruncateOrder(State state) {
        newestNanos = new HashMap<>(state.newestNanos());
        truncatePartition = state.truncatePartition();
        truncateNanos = state.truncateNanos();
    }

    void change(int partition, long madeNanos) {
        if (madeNanos != 0) {
            if (partition != truncatePartition && madeNanos < truncateNanos) {
                throw new UnfitException("it precedes a truncate that another partition delivered first");
            }
            newestNanos.merge(partition, madeNanos, Math::max);
        }
    }

    void truncate(int partition, long madeNanos) {
        if (madeNanos != 0
                && newestNanos.entrySet().stream()
                        .anyMatch(each -> each.getKey() != partition && each.getValue() > madeNanos)) {
            throw new UnfitException("the truncate would remove later changes that another partition delivered first");
        }
        truncatePartition = partition;
        truncateNanos = madeNanos;
    }

    State state() {
        return new State(Map.copyOf(newestNanos), truncatePartition, truncateNanos);
    }
}
