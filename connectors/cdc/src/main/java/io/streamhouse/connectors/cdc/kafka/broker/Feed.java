package io.streamhouse.connectors.cdc.kafka.broker;

import io.streamhouse.connectors.cdc.kafka.message.Decoder;
import io.streamhouse.connectors.cdc.kafka.message.Format;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A topic's committed messages, in the order of a {@link Merge}. It joins no group and stores nothing in Kafka. An offset
 * that the brokers no longer have is an {@code OffsetOutOfRangeException}, never a jump.
 */
public final class Feed implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);

    private final String topic;
    private final BrokerGuard guard;
    private final Decoder decoder;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private Merge merge;

    public Feed(KafkaUrl url, Format format) {
        topic = url.topic();
        guard = url.guard();
        decoder = new Decoder(format);
        merge = new Merge(decoder, Map.of());
        Map<String, Object> settings = url.clientSettings();
        settings.put("isolation.level", "read_committed");
        settings.put("auto.offset.reset", "none");
        settings.put("enable.auto.commit", false);
        settings.put("allow.auto.create.topics", false);
        settings.put("fetch.max.wait.ms", (int) POLL.toMillis());
        settings.put("fetch.max.bytes", 16 << 20);
        settings.put("max.poll.records", 2_000);
        consumer = guard.consumer(settings);
    }

    /** Forgets what is fetched, and reads these partitions from these places. */
    public void seek(Map<Integer, Place> places) {
        merge = new Merge(decoder, places);
        consumer.assign(places.keySet().stream()
                .map(partition -> new TopicPartition(topic, partition))
                .toList());
        places.forEach((partition, place) -> consumer.seek(
                new TopicPartition(topic, partition),
                new OffsetAndMetadata(place.offset(), Optional.ofNullable(place.leaderEpoch()), "")));
    }

    /**
     * Takes on the partitions that are new. Returns false if one ends before where it is read, which is either a broker that
     * is catching up, or lost messages, which the next fetch throws.
     */
    public boolean follow(Map<Integer, Long> ends) {
        Map<Integer, Place> places = places();
        boolean behind = places.entrySet().stream()
                .anyMatch(each ->
                        ends.getOrDefault(each.getKey(), 0L) < each.getValue().offset());
        if (behind || !places.keySet().containsAll(ends.keySet())) {
            ends.keySet().forEach(partition -> places.putIfAbsent(partition, Place.at(0)));
            seek(places);
        }
        if (behind) {
            fetch(Map.of(), POLL);
        }
        return !behind;
    }

    /** The next message before the ends. Null if there is none, or after a short wait for the brokers. */
    public @Nullable Message next(Map<Integer, Long> ends) {
        Message message = merge.next(ends);
        if (message == null && remaining(ends) > 0) {
            fetch(ends, POLL);
        }
        return message;
    }

    /** Waits a moment for a message past the last ends, and returns whether there is one. */
    public boolean awaitMore(Duration longest) {
        if (!merge.hasWaiting()) {
            fetch(Map.of(), longest.isNegative() ? Duration.ZERO : Collections.min(List.of(longest, POLL)));
        }
        return merge.hasWaiting();
    }

    /** Only partitions that have run dry are fetched, which bounds what waits here. */
    private void fetch(Map<Integer, Long> ends, Duration wait) {
        Map<Boolean, List<TopicPartition>> starving = consumer.assignment().stream()
                .collect(Collectors.partitioningBy(
                        each -> merge.starves(each.partition(), ends.getOrDefault(each.partition(), Long.MAX_VALUE))));
        consumer.pause(starving.get(false));
        consumer.resume(starving.get(true));
        ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
        guard.requireNoRefusal();
        Set<TopicPartition> moved = new HashSet<>(records.partitions());
        moved.addAll(records.nextOffsets().keySet());
        moved.forEach(each -> merge.add(each.partition(), records.records(each), consumer.position(each)));
    }

    public long remaining(Map<Integer, Long> ends) {
        return merge.remaining(ends);
    }

    public Map<Integer, Place> places() {
        return merge.places();
    }

    @Override
    public void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
