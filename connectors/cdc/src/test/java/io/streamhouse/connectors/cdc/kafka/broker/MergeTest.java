package io.streamhouse.connectors.cdc.kafka.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.connectors.cdc.kafka.message.Decoder;
import io.streamhouse.connectors.cdc.kafka.message.Format;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class MergeTest {
    private static ConsumerRecord<byte[], byte[]> record(int partition, long offset, long timestamp) {
        return new ConsumerRecord<>(
                "t",
                partition,
                offset,
                timestamp,
                TimestampType.CREATE_TIME,
                0,
                0,
                null,
                null,
                new RecordHeaders(),
                Optional.of(3));
    }

    @Property(tries = 300, seed = "1")
    void everyMessageComesOnceAndOldestFirstHoweverItIsFetchedAndResumed(@ForAll long seed) {
        Random random = new Random(seed);
        int partitions = 1 + random.nextInt(4);
        Map<Integer, Long> ends = new HashMap<>();
        Map<Integer, Place> start = new HashMap<>();
        for (int partition = 0; partition < partitions; partition++) {
            start.put(partition, Place.at(random.nextInt(5)));
            ends.put(partition, start.get(partition).offset());
        }
        Decoder decoder = new Decoder(Format.JSON);
        Merge merge = new Merge(decoder, start);
        Map<Integer, Long> fetched = offsets(start);
        List<ConsumerRecord<byte[], byte[]>> log = new ArrayList<>();
        List<Long> taken = new ArrayList<>();
        for (int look = 0; look < 4; look++) {
            for (int more = random.nextInt(30); more > 0; more--) {
                int partition = random.nextInt(partitions);
                long offset = ends.merge(partition, 1L, Long::sum) - 1;
                // The others are the offsets of aborted and compacted messages.
                if (random.nextInt(3) > 0) {
                    log.add(record(partition, offset, log.size()));
                }
            }
            while (merge.remaining(ends) > 0) {
                Message message = merge.next(ends);
                int partition = random.nextInt(partitions);
                if (message != null) {
                    taken.add(message.raw().timestamp());
                } else if (merge.starves(partition, ends.get(partition))) {
                    long from = fetched.get(partition);
                    long to = Math.min(ends.get(partition), from + 1 + random.nextInt(6));
                    merge.add(
                            partition,
                            log.stream()
                                    .filter(each -> each.partition() == partition
                                            && each.offset() >= from
                                            && each.offset() < to)
                                    .toList(),
                            to);
                    fetched.put(partition, to);
                }
                if (random.nextInt(15) == 0) {
                    fetched = offsets(merge.places());
                    merge = new Merge(decoder, merge.places());
                }
            }
            assertThat(offsets(merge.places())).isEqualTo(ends);
        }
        assertThat(taken).isEqualTo(log.stream().map(ConsumerRecord::timestamp).toList());
    }

    private static Map<Integer, Long> offsets(Map<Integer, Place> places) {
        Map<Integer, Long> offsets = new HashMap<>();
        places.forEach((partition, place) -> offsets.put(partition, place.offset()));
        return offsets;
    }

    @Test
    void aLeaderEpochIsKeptOnlyRightAfterItsMessageAndLaterMessagesWaitForTheNextLook() {
        Merge merge = new Merge(new Decoder(Format.JSON), Map.of(0, Place.at(0)));
        merge.add(0, List.of(record(0, 0, 0), record(0, 1, 0)), 3);
        merge.next(Map.of(0, 1L));
        assertThat(merge.next(Map.of(0, 1L))).isNull();
        assertThat(merge.places()).isEqualTo(Map.of(0, new Place(1, 3)));
        merge.next(Map.of(0, 3L));
        assertThat(merge.places()).isEqualTo(Map.of(0, Place.at(3)));
    }
}
