package io.streamhouse.connectors.cdc.kafka.broker;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * Writes a topic in transactions, each with the writer's bookmark. Kafka keeps that as the metadata of an offset, in a group of the
 * writer's name, so it commits or aborts with the messages. For one thread.
 */
public final class TopicWriter implements AutoCloseable {
    /** Kafka's default for {@code offset.metadata.max.bytes}. */
    public static final int LONGEST_BOOKMARK = 4_096;

    private static final int PATIENCE_MILLIS = 20_000;
    private static final int TRANSACTION_MILLIS = 300_000;
    private static final int MOST_MESSAGE_BYTES = 16 << 20;

    private final KafkaUrl url;
    private final TopicPartition anchor;
    private final KafkaProducer<byte[], byte[]> producer;
    private final ConsumerGroupMetadata group;
    private final @Nullable String bookmark;
    private boolean open;

    /** Fences any earlier writer of that name, and ends the transaction that it left. */
    public TopicWriter(KafkaUrl url, String name) {
        this.url = url;
        anchor = new TopicPartition(url.topic(), 0);
        Greeting.requireBroker(url);
        Map<String, Object> writing = url.clientSettings();
        writing.put("transactional.id", name);
        writing.put("transaction.timeout.ms", TRANSACTION_MILLIS);
        writing.put("max.block.ms", PATIENCE_MILLIS);
        writing.put("max.request.size", MOST_MESSAGE_BYTES);
        writing.put("batch.size", 128 << 10);
        writing.put("compression.type", "lz4");
        writing.put("retry.backoff.ms", 20);
        Map<String, Object> reading = url.clientSettings();
        reading.put("group.id", name);
        reading.put("enable.auto.commit", false);
        reading.put("allow.auto.create.topics", false);
        reading.put("default.api.timeout.ms", PATIENCE_MILLIS);
        try {
            producer = url.guard().producer(writing);
        } catch (KafkaException e) {
            throw explain(url, e);
        }
        try (Consumer<byte[], byte[]> consumer = url.guard().consumer(reading)) {
            producer.initTransactions();
            OffsetAndMetadata stored = consumer.committed(Set.of(anchor)).get(anchor);
            bookmark = stored == null ? null : stored.metadata();
            group = consumer.groupMetadata();
        } catch (KafkaException e) {
            producer.close(Duration.ZERO);
            throw explain(url, e);
        }
    }

    /** Creates the topic if there is none, and fails unless a writer of that name could start. */
    public static void prepare(KafkaUrl url, String name) {
        Greeting.requireBroker(url);
        try (Topic topic = new Topic(url)) {
            topic.createIfMissing();
        } catch (KafkaException e) {
            throw explain(url, e);
        }
        new TopicWriter(url, name).close();
    }

    /** That of the last transaction that committed before this writer began. */
    public @Nullable String bookmark() {
        return bookmark;
    }

    /** Messages without a key all go to the first partition, which keeps their order. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure fails the commit.
    public void send(byte @Nullable [] key, byte @Nullable [] value) {
        try {
            begin();
            producer.send(new ProducerRecord<>(url.topic(), key == null ? Integer.valueOf(0) : null, key, value));
        } catch (KafkaException e) {
            throw explain(url, e);
        }
    }

    /** After a failure only a new writer can tell whether it committed. */
    public void commit(String next) {
        try {
            begin();
            producer.sendOffsetsToTransaction(Map.of(anchor, new OffsetAndMetadata(0, next)), group);
            producer.commitTransaction();
            open = false;
        } catch (KafkaException e) {
            throw explain(url, e);
        }
    }

    private void begin() {
        if (!open) {
            producer.beginTransaction();
            open = true;
        }
    }

    private static StreamhouseException explain(KafkaUrl url, KafkaException failure) {
        String kafka = "Kafka at " + url.servers();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof AuthorizationException) {
                return new StreamhouseException(
                        ErrorCode.SOURCE_MISCONFIGURED,
                        kafka + " does not let this user write the topic " + url.topic() + ": "
                                + url.scrub(StreamhouseException.describe(cause)),
                        "Allow Write and Read on the topic, and on the transactional ids and groups that start with streamhouse-sink-.");
            }
            if (cause instanceof RecordTooLargeException) {
                return new StreamhouseException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "A change is too large for the topic " + url.topic(),
                        "Raise the topic's max.message.bytes. A message may have " + (MOST_MESSAGE_BYTES >> 20)
                                + " MiB.");
            }
            if (cause instanceof ProducerFencedException || cause instanceof InvalidProducerEpochException) {
                return new StreamhouseException(
                        ErrorCode.WRITER_FENCED,
                        kafka + " has another writer for this sink, or its transaction took too long",
                        "Run one server on each copy of a data directory.");
            }
        }
        return KafkaErrors.explain(url, failure, "written");
    }

    /** An open transaction hides all that follows it from readers, so it is aborted if the brokers answer soon. */
    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        try {
            producer.close(open ? Duration.ofSeconds(3) : Duration.ZERO);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
