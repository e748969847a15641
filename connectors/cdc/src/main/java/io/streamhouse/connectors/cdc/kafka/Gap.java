package io.streamhouse.connectors.cdc.kafka;

import static java.util.Objects.requireNonNull;

import io.streamhouse.connectors.cdc.kafka.broker.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/** A partition cannot be read on from {@code offset}. What it still has starts at {@code resume}. */
record Gap(int partition, long offset, long resume, String reason) {
    /** Takes the offsets at which the partitions start and end by now. */
    static List<Gap> of(OffsetOutOfRangeException failure, Map<Integer, Long> starts, Map<Integer, Long> ends) {
        List<Gap> gaps = new ArrayList<>();
        failure.offsetOutOfRangePartitions().forEach((where, offset) -> {
            int partition = where.partition();
            long start = requireNonNull(starts.get(partition));
            OffsetAndMetadata parting = failure instanceof LogTruncationException cut
                    ? cut.divergentOffsets().get(where)
                    : null;
            long kept = Math.max(
                    start, Math.min(parting == null ? offset : parting.offset(), requireNonNull(ends.get(partition))));
            gaps.add(new Gap(
                    partition,
                    offset,
                    kept,
                    offset < start
                            ? "offsets " + offset + " to " + (start - 1) + " of partition " + partition
                                    + " were deleted before they were read"
                            : "partition " + partition + " lost messages that had been read: it was read up to offset "
                                    + offset + ", and cut back to " + kept));
        });
        gaps.sort(Comparator.comparingInt(Gap::partition));
        return gaps;
    }

    /** For a topic that is not the one that was read. Its partitions start afresh. */
    static List<Gap> ofReplacedTopic(Map<Integer, Place> places) {
        return places.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .map(each -> new Gap(
                        each.getKey(),
                        each.getValue().offset(),
                        0,
                        "the topic was deleted and created again after partition " + each.getKey()
                                + " had been read up to offset "
                                + each.getValue().offset()))
                .toList();
    }
}
