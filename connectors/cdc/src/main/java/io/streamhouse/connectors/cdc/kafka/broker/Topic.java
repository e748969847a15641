package io.streamhouse.connectors.cdc.kafka.broker;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks the brokers about a topic. Failures are the client's own, for {@link KafkaErrors}. */
public final class Topic implements AutoCloseable {
    private static final int PATIENCE_MILLIS = 15_000;
    private static final int REFUSAL_CHECK_MILLIS = 100;

    /**
     * The topic at one moment.
     *
     * @param id differs from that of any earlier topic with the name
     * @param ends by partition; everything that a reader of committed messages could see at the time lies before them
     */
    public record Look(String id, Map<Integer, Long> ends, long timeMicros) {}

    private final String name;
    private final BrokerGuard guard;
    private final Admin admin;

    public Topic(KafkaUrl url) {
        name = url.topic();
        Map<String, Object> settings = url.clientSettings();
        settings.put("default.api.timeout.ms", PATIENCE_MILLIS);
        settings.put("request.timeout.ms", PATIENCE_MILLIS);
        guard = url.guard();
        admin = guard.admin(settings);
    }

    public String id() {
        return describe().topicId().toString();
    }

    /** With the brokers' defaults. It asks first, since creating needs a right of its own. */
    void createIfMissing() {
        try {
            describe();
        } catch (KafkaException e) {
            if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                throw e;
            }
            await(admin.createTopics(List.of(new NewTopic(name, Optional.empty(), Optional.empty())))
                    .all());
        }
    }

    public Look look() {
        long timeMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        TopicDescription topic = describe();
        List<Integer> partitions =
                topic.partitions().stream().map(each -> each.partition()).toList();
        return new Look(topic.topicId().toString(), offsets(partitions, OffsetSpec.latest()), timeMicros);
    }

    /** The first offset that each partition still has. */
    public Map<Integer, Long> starts(Collection<Integer> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    private TopicDescription describe() {
        return requireNonNull(
                await(admin.describeTopics(List.of(name)).allTopicNames()).get(name));
    }

    private Map<Integer, Long> offsets(Collection<Integer> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
        partitions.forEach(partition -> asked.put(new TopicPartition(name, partition), which));
        Map<Integer, Long> offsets = new TreeMap<>();
        await(admin.listOffsets(asked, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all())
                .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
        return offsets;
    }

    private <T> T await(KafkaFuture<T> answer) {
        try {
            while (true) {
                guard.requireNoRefusal();
                try {
                    return answer.get(REFUSAL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException ignored) {
                    // The client has a time limit of its own.
                }
            }
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw new KafkaException(e.getCause());
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
