package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.connectors.cdc.Connector;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.kafka.broker.Feed;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaErrors;
import io.streamhouse.connectors.cdc.kafka.broker.KafkaUrl;
import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.broker.Topic;
import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.HotStore;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kafka source's writer: fence, undo, then resume at the last cut's offsets, or read the topic from its start. */
final class KafkaIngest implements Connector.Ingest {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaIngest.class);
    private static final Duration SURVEY_LIMIT = Duration.ofSeconds(30);

    private final Egress egress;
    private final IngestCatalog catalog;
    private final HotStore hot;
    private final long sourceId;
    private volatile boolean cancelled;

    KafkaIngest(IngestCatalog catalog, HotStore hot, long sourceId, Egress egress) {
        this.egress = egress;
        this.catalog = catalog;
        this.hot = hot;
        this.sourceId = sourceId;
    }

    @Override
    public void run() throws InterruptedException {
        while (!cancelled) {
            Assignment assignment = catalog.acquire(sourceId);
            try {
                run(assignment);
            } catch (RuntimeException e) {
                report(assignment, e);
                throw e;
            }
        }
    }

    private void run(Assignment assignment) throws InterruptedException {
        KafkaUrl url = KafkaUrl.parse(assignment.source().url(), egress.of(assignment.source()));
        KafkaOptions options = KafkaOptions.of(assignment.source().options());
        CutWriter cuts = new CutWriter(
                hot, assignment.writer().epoch(), assignment.cut(), step -> catalog.publish(assignment.writer(), step));
        Tables tables = new Tables(catalog, hot, cuts, assignment, options);
        try (Topic topic = new Topic(url);
                Feed feed = new Feed(url, options.format())) {
            Follower.Setting setting =
                    new Follower.Setting(catalog, assignment.writer(), options, topic, feed, cuts, tables);
            Orders orders = setting.orders();
            Bookmark saved = assignment.bookmark() == null ? null : Bookmark.parse(assignment.bookmark());
            (saved == null || tables.needRereading(orders)
                            ? fromStart(setting, saved)
                            : fromCut(setting, saved, orders))
                    .run();
        } catch (KafkaException e) {
            throw KafkaErrors.explain(url, e);
        }
    }

    private static Follower fromStart(Follower.Setting setting, @Nullable Bookmark saved) {
        Topic.Look look = setting.topic().look();
        Map<Integer, Long> origin = Map.of();
        if (saved == null ? setting.options().startsAtEnd() : saved.topicId().equals(look.id())) {
            origin = saved == null ? look.ends() : saved.origin();
        }
        Layout layout = survey(setting, look, start(setting, look, origin));
        // Retention may have moved on meanwhile.
        Bookmark start = start(setting, look, origin);
        TableWriter letters =
                setting.tables().restart(layout, () -> setting.cuts().publish(0, Json.write(start)));
        return new Follower(setting, start, new DeadLetters(letters, 0), true);
    }

    private static Bookmark start(Follower.Setting setting, Topic.Look look, Map<Integer, Long> origin) {
        return Bookmark.atStart(
                look.id(), origin, setting.topic().starts(look.ends().keySet()));
    }

    private static @Nullable Layout survey(Follower.Setting setting, Topic.Look look, Bookmark start) {
        Survey survey = new Survey(setting.options());
        Feed feed = setting.feed();
        feed.seek(start.places());
        long began = System.nanoTime();
        while (survey.wantsMore() && System.nanoTime() - began < SURVEY_LIMIT.toNanos()) {
            Message message = feed.next(look.ends());
            if (message != null) {
                survey.add(message);
            } else if (feed.remaining(look.ends()) == 0) {
                break;
            }
        }
        return survey.layout();
    }

    private static Follower fromCut(Follower.Setting setting, Bookmark saved, Orders orders) {
        TableWriter letters = setting.tables().resume(orders);
        if (setting.tables().keepsLetters(orders)) {
            return new Follower(setting, saved, new DeadLetters(letters, saved.deadLetters()), false);
        }
        Bookmark emptied = saved.at(saved.places(), 0, saved.truncates());
        setting.cuts().publish(0, Json.write(emptied));
        return new Follower(setting, emptied, new DeadLetters(letters, 0), false);
    }

    private void report(Assignment assignment, RuntimeException failure) {
        try {
            if (!cancelled) {
                catalog.reportFailure(assignment.writer(), StreamhouseException.describe(failure));
            }
        } catch (RuntimeException e) {
            LOG.debug("The failure of {} could not be reported", assignment.source(), e);
        }
    }

    /** Every call to Kafka ends on an interrupt. */
    @Override
    public void cancel() {
        cancelled = true;
    }
}
