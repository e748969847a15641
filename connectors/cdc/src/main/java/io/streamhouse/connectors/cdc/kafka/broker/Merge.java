package io.streamhouse.connectors.cdc.kafka.broker;

import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.kafka.message.Decoder;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Puts the partitions' messages into one order, oldest timestamp first, and knows where each partition resumes. So a key
 * that moved when partitions were added ends with its last value, and a backlog's age is that of its next message.
 */
final class Merge {
    private static final Comparator<Message> OLDEST_FIRST = Comparator.<Message>comparingLong(
                    each -> each.raw().timestamp())
            .thenComparingLong(each -> each.event().madeNanos());

    /** One partition's messages that are fetched but not yet taken. */
    private final class Lane {
        private final Queue<ConsumerRecord<byte[], byte[]>> waiting = new ArrayDeque<>();
        private @Nullable Message head;
        private Place taken;
        private long fetched;

        Lane(Place start) {
            taken = start;
            fetched = start.offset();
        }

        /** Offsets may hold no message: those of compacted and aborted ones, and of the ends of transactions. */
        long nextOffset() {
            return waiting.isEmpty() ? fetched : waiting.element().offset();
        }

        Message head() {
            if (head == null) {
                head = new Message(waiting.element(), decoder.decode(waiting.element()));
            }
            return head;
        }

        Message take() {
            Message message = head();
            waiting.remove();
            head = null;
            taken = new Place(
                    message.raw().offset() + 1, message.raw().leaderEpoch().orElse(null));
            return message;
        }
    }

    private final Decoder decoder;
    private final Map<Integer, Lane> lanes = new TreeMap<>();

    Merge(Decoder decoder, Map<Integer, Place> places) {
        this.decoder = decoder;
        places.forEach((partition, place) -> lanes.put(partition, new Lane(place)));
    }

    /** Takes all that a partition has before an offset, since the last call. */
    void add(int partition, List<ConsumerRecord<byte[], byte[]>> messages, long upTo) {
        Lane lane = requireNonNull(lanes.get(partition));
        lane.waiting.addAll(messages);
        lane.fetched = upTo;
    }

    /** The oldest message before the ends; null if there is none, or if a partition that may have it must be fetched first. */
    @Nullable
    Message next(Map<Integer, Long> ends) {
        Lane oldest = null;
        for (Map.Entry<Integer, Long> end : ends.entrySet()) {
            Lane lane = requireNonNull(lanes.get(end.getKey()));
            if (lane.nextOffset() < end.getValue()) {
                if (lane.waiting.isEmpty()) {
                    return null;
                }
                if (oldest == null || OLDEST_FIRST.compare(lane.head(), oldest.head()) < 0) {
                    oldest = lane;
                }
            }
        }
        return oldest == null ? null : oldest.take();
    }

    /** How many offsets lie between here and the ends. */
    long remaining(Map<Integer, Long> ends) {
        return ends.entrySet().stream()
                .mapToLong(end -> Math.max(
                        0,
                        end.getValue() - requireNonNull(lanes.get(end.getKey())).nextOffset()))
                .sum();
    }

    /** Whether the partition has nothing waiting, and more before the end. */
    boolean starves(int partition, long end) {
        Lane lane = requireNonNull(lanes.get(partition));
        return lane.waiting.isEmpty() && lane.fetched < end;
    }

    boolean hasWaiting() {
        return lanes.values().stream().anyMatch(lane -> !lane.waiting.isEmpty());
    }

    /** Reading from these gives exactly the messages that have not been taken. */
    Map<Integer, Place> places() {
        Map<Integer, Place> places = new TreeMap<>();
        lanes.forEach((partition, lane) -> places.put(
                partition, lane.nextOffset() == lane.taken.offset() ? lane.taken : Place.at(lane.nextOffset())));
        return places;
    }
}
