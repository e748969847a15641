package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.Progress;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.connectors.cdc.kafka.broker.Feed;
import io.streamhouse.connectors.cdc.kafka.broker.Message;
import io.streamhouse.connectors.cdc.kafka.broker.Place;
import io.streamhouse.connectors.cdc.kafka.broker.Topic;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;

/**
 * Follows a topic for one epoch, on one thread. It looks where the partitions end, reads up to there and makes a cut,
 * whose time is that of the look: so a topic that is idle is fresh, and one that cannot be read is not.
 */
final class Follower {
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LEAST_ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long HALTED_WAIT_MILLIS = 5_000;

    /** What a follower works with. */
    record Setting(
            IngestCatalog catalog,
            Writer writer,
            KafkaOptions options,
            Topic topic,
            Feed feed,
            CutWriter cuts,
            Tables tables) {
        Orders orders() {
            return catalog.awaitOrders(writer, Orders.NONE, 0);
        }
    }

    private final Setting setting;
    private final Feed feed;
    private final CutWriter cuts;
    private final DeadLetters deadLetters;
    private final TruncateOrder truncates;
    private final Applier applier;
    private Bookmark bookmark;
    private Orders orders = Orders.NONE;
    private Progress reported = new Progress(Map.of(), List.of(""));

    /** Whether the tables are still being read from the start, and so must not enter a cut. */
    private boolean copying;

    private long read;

    Follower(Setting setting, Bookmark bookmark, DeadLetters deadLetters, boolean copying) {
        this.setting = setting;
        this.bookmark = bookmark;
        this.deadLetters = deadLetters;
        this.copying = copying;
        feed = setting.feed();
        cuts = setting.cuts();
        truncates = new TruncateOrder(bookmark.truncates());
        applier = new Applier(setting.options(), setting.tables(), deadLetters, truncates);
    }

    /** Returns when the next epoch has to take over, since a table is to be read again or the topic was replaced. */
    void run() throws InterruptedException {
        Topic.Look first = setting.topic().look();
        if (first.id().equals(bookmark.topicId())) {
            feed.seek(bookmark.places());
        } else if (pass(Gap.ofReplacedTopic(bookmark.places()), first.id())) {
            feed.seek(Bookmark.atStart(
                            first.id(),
                            Map.of(),
                            setting.topic().starts(first.ends().keySet()))
                    .places());
        } else {
            return;
        }
        boolean goesOn = true;
        while (goesOn) {
            try {
                goesOn = round();
            } catch (OffsetOutOfRangeException e) {
                goesOn = outOfRange(e);
            }
        }
    }

    private boolean round() throws InterruptedException {
        long began = System.nanoTime();
        Orders asked = setting.orders();
        orders = asked;
        Topic.Look look = setting.topic().look();
        if (!orders.recopy().isEmpty() || !look.id().equals(bookmark.topicId())) {
            return false;
        }
        if (!feed.follow(look.ends())) {
            return true;
        }
        long before = feed.remaining(look.ends());
        while (before > 0) {
            readSlice(look);
            long left = feed.remaining(look.ends());
            orders = setting.orders();
            // A fetch names the topic, not its id, so only this shows that the messages were the right topic's.
            if (!orders.recopy().isEmpty() || !setting.topic().id().equals(bookmark.topicId())) {
                return false;
            }
            if (left == before) {
                return true;
            }
            if (left > 0) {
                cut(0, left);
            }
            before = left;
        }
        copying = false;
        cuts.begin(cuts.position(), look.timeMicros());
        cuts.reach(cuts.position());
        cut(asked.sync(), 0);
        rest(asked, began);
        return true;
    }

    private void readSlice(Topic.Look look) throws InterruptedException {
        long began = System.nanoTime();
        long rate = copying ? orders.copyRowsPerSecond() : 0;
        long most = rate == 0 ? Long.MAX_VALUE : Math.max(1, rate / (TimeUnit.SECONDS.toNanos(1) / SLICE_NANOS));
        long count = 0;
        while (count < most && System.nanoTime() - began < SLICE_NANOS) {
            Message message = feed.next(look.ends());
            if (message != null) {
                // A producer's clock may be anywhere, and the cuts' time never goes back.
                applier.apply(
                        message,
                        stamp(Math.min(
                                TimeUnit.MILLISECONDS.toMicros(message.raw().timestamp()), look.timeMicros())));
                count++;
            } else if (feed.remaining(look.ends()) == 0) {
                break;
            }
        }
        read += count;
        if (rate > 0) {
            TimeUnit.NANOSECONDS.sleep(TimeUnit.SECONDS.toNanos(count) / rate - (System.nanoTime() - began));
        }
    }

    /** Each message is a transaction of its own, and positions count them. */
    private Stamp stamp(long timeMicros) {
        Stamp stamp = cuts.begin(cuts.position() + 1, timeMicros);
        cuts.reach(stamp.position());
        return stamp;
    }

    private void cut(long synced, long remaining) {
        bookmark = bookmark.at(feed.places(), deadLetters.count(), truncates.state());
        Tables tables = setting.tables();
        List<String> notices = bookmark.notices(tables.name().schema());
        if (tables.layout() == null) {
            notices.add(tables.name() + " will be created by the first message that has its key.");
        }
        Progress progress = new Progress(
                copying && tables.id() != 0 ? Map.of(tables.id(), new Progress.Copy(read, read + remaining)) : Map.of(),
                notices);
        if (!progress.equals(reported)) {
            setting.catalog().reportProgress(setting.writer(), progress);
            reported = progress;
        }
        if (!copying) {
            cuts.publish(synced, Json.write(bookmark));
        }
    }

    /** Waits for a message, an order, or the time for an idle cut. */
    private void rest(Orders known, long began) throws InterruptedException {
        long idleNanos = TimeUnit.MILLISECONDS.toNanos(known.idleCutMillis());
        boolean woken = false;
        while (!woken && System.nanoTime() - began < idleNanos) {
            woken = feed.awaitMore(Duration.ofNanos(idleNanos - (System.nanoTime() - began)))
                    || !setting.orders().equals(known);
        }
        TimeUnit.NANOSECONDS.sleep(LEAST_ROUND_NANOS - (System.nanoTime() - began));
    }

    private boolean outOfRange(OffsetOutOfRangeException failure) {
        Topic.Look look = setting.topic().look();
        if (!look.id().equals(bookmark.topicId())) {
            return false;
        }
        List<Gap> gaps = Gap.of(failure, setting.topic().starts(look.ends().keySet()), look.ends());
        if (!pass(gaps, look.id())) {
            return false;
        }
        Map<Integer, Place> places = feed.places();
        gaps.forEach(gap -> places.put(gap.partition(), Place.at(gap.resume())));
        feed.seek(places);
        return true;
    }

    /** Records the gaps and returns true, if the user allows that. Otherwise it returns once the table is to be read again. */
    private boolean pass(List<Gap> gaps, String topicId) {
        if (setting.options().skipsGaps()) {
            gaps.forEach(gap -> deadLetters.add(gap, stamp(0)));
            bookmark = bookmark.afterGap(topicId);
            return true;
        }
        Tables tables = setting.tables();
        String source = tables.name().schema();
        String table = tables.layout() == null
                ? source + "." + DeadLetters.TABLE
                : tables.name().toString();
        setting.catalog()
                .reportFailure(
                        setting.writer(),
                        "Reading has stopped, since " + gaps.get(0).reason()
                                + ". ALTER SOURCE " + source
                                + " SET (on_gap = 'continue') keeps the rows and goes on; RESYNC TABLE " + table
                                + " replaces them with what the topic has.");
        while (!copying && orders.recopy().isEmpty()) {
            orders = setting.catalog().awaitOrders(setting.writer(), orders, HALTED_WAIT_MILLIS);
        }
        return false;
    }
}
