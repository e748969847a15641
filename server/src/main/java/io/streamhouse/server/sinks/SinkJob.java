package io.streamhouse.server.sinks;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaUrl;
import io.streamhouse.connectors.cdc.kafka.broker.TopicWriter;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.server.followers.Follower;
import io.streamhouse.server.objects.JobFolder;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A sink's job. Its place in the feed is in Kafka, where it commits with the messages. */
record SinkJob(String name, String definition, CatalogEndpoint endpoint, JobFolder folder, Egress egress)
        implements Service {
    private static final long serialVersionUID = 1L;

    /** A commit that takes longer to send is split, since Kafka ends a transaction that stays open. */
    private static final long LONGEST_TRANSACTION_NANOS = TimeUnit.MINUTES.toNanos(2);

    private static final long USUAL_TRANSACTION_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Kafka forgets an offset that is not committed again. */
    private static final long RENEWAL_NANOS = TimeUnit.MINUTES.toNanos(10);

    record Bookmark(int format, FeedPosition position, long changes) {
        private static final int FORMAT = 1;

        Bookmark(FeedPosition position, long changes) {
            this(FORMAT, position, changes);
        }

        static Bookmark parse(String text) {
            int format = Json.read(text, JsonNode.class).path("format").asInt();
            if (format > FORMAT) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        "The sink's place in Kafka has format " + format + ", and this release reads up to " + FORMAT,
                        "Run the newer Streamhouse that wrote it, or create the sink again.");
            }
            return Json.read(text, Bookmark.class);
        }
    }

    @Override
    public void run(Context context) throws InterruptedException, IOException {
        Sink sink = Json.read(definition, Sink.class);
        Follower follower = new Follower(endpoint, name);

        try (TopicWriter topic =
                new TopicWriter(KafkaUrl.parse(sink.url(), egress.onlyIf(sink.guarded())), sink.writer())) {
            Bookmark bookmark = resume(sink, topic);
            while (!Thread.currentThread().isInterrupted()) {
                follower.report(Map.of("changes", bookmark.changes()), bookmark.position(), null);
                bookmark = transact(sink, follower, topic, bookmark);
            }
        } catch (StreamhouseException e) {
            if (!Thread.currentThread().isInterrupted()) {
                // So that it stays in sys.jobs while the next start waits for the brokers.
                follower.report(Map.of(), StreamhouseException.describe(e));
            }
            throw e;
        }
    }

    /** A file says that Kafka has had a bookmark, so that one that has been lost is not taken for a new sink's. */
    private Bookmark resume(Sink sink, TopicWriter topic) throws IOException {
        try (FileStore files = folder.open()) {
            return resume(sink, topic, files, folder.file("begun"));
        }
    }

    private static Bookmark resume(Sink sink, TopicWriter topic, FileStore files, String mark) throws IOException {
        boolean begun = files.find(mark).isPresent();
        String stored = topic.bookmark();
        if (stored == null && begun) {
            throw new StreamhouseException(
                    ErrorCode.POSITION_LOST,
                    "Kafka no longer knows how far the sink is: its topic or its group " + sink.writer()
                            + " was deleted, or has expired",
                    "Drop the sink and create it again.");
        }
        Bookmark bookmark = stored == null ? new Bookmark(sink.start(), 0) : Bookmark.parse(stored);
        if (!begun) {
            topic.commit(Json.write(bookmark));
            files.replace(mark, new byte[0]);
        }
        return bookmark;
    }

    /** Sends whole commits, or a part of the snapshot, in one transaction. */
    private static Bookmark transact(Sink sink, Follower follower, TopicWriter topic, Bookmark from)
            throws InterruptedException {
        Bookmark reached = from;
        long sinceNanos = System.nanoTime();
        while (true) {
            boolean idle = reached.changes() == from.changes();
            FeedBatch batch = follower.read(
                    reached.position(), TableSchema::visibleColumns, idle ? Follower.LONGEST_WAIT_MILLIS : 0);
            if (!batch.changes().isEmpty()) {
                sinceNanos = idle ? System.nanoTime() : sinceNanos;
                send(sink, new Envelopes(sink, follower.table()), batch.changes(), topic);
            }
            reached = new Bookmark(
                    batch.position(), reached.changes() + batch.changes().size());
            long nanos = System.nanoTime() - sinceNanos;
            boolean due = reached.changes() == from.changes()
                    ? nanos > RENEWAL_NANOS
                            || reached.position().missedEntries()
                                    != from.position().missedEntries()
                            || reached.position().generation()
                                    != from.position().generation()
                    : batch.position().isWhole()
                            || nanos
                                    > (batch.position().phase() == FeedPosition.Phase.SNAPSHOT
                                            ? USUAL_TRANSACTION_NANOS
                                            : LONGEST_TRANSACTION_NANOS);
            // Inside a commit the position holds a key, which may be long.
            String text = Json.write(reached);
            if (due && text.length() <= TopicWriter.LONGEST_BOOKMARK) {
                topic.commit(text);
                return reached;
            }
        }
    }

    private static void send(Sink sink, Envelopes envelopes, List<Change> changes, TopicWriter topic) {
        Instant now = Instant.now();
        for (Change change : changes) {
            byte[] key = envelopes.key(change);
            topic.send(key, envelopes.value(change, now));
            if (key != null && change.kind() == Change.Kind.DELETE && sink.tombstones()) {
                topic.send(key, null);
            }
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
