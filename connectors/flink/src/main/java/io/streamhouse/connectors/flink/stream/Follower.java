package io.streamhouse.connectors.flink.stream;

import static io.streamhouse.connectors.flink.stream.ChangeRows.millisDown;
import static io.streamhouse.connectors.flink.stream.ChangeRows.millisUp;
import static io.streamhouse.connectors.flink.stream.Progress.NEVER;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.table.Column;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads a feed on from some progress, and puts watermarks between its rows. For one thread. */
final class Follower {
    /** How old the cuts' time may get while a table is quiet, if it moves the watermark and if it does not. */
    private static final long TIMED_WAIT_MILLIS = 250;

    private static final long UNTIMED_WAIT_MILLIS = 10_000;
    /** A version that is further ahead of the cuts than this was not timed by their clock. */
    private static final long CLOCK_SKEW_MILLIS = 60_000;
    /** The greatest watermark that does not say that the input has ended. */
    private static final long ANY_TIME = Long.MAX_VALUE - 1;

    /** Where the watermarks come from. */
    private enum Clock {
        COMMITS,
        EVENTS,
        /** Versions with an event time come in any order, so all that can be said is that those of the latest cut are there. */
        VERSIONS
    }

    private final ChangeFeed feed;
    private final String reader;
    private final Following following;
    private final TableDescription table;
    private final List<Column> requested;
    /** Its place among the requested columns, or -1. */
    private final int eventTimePlace;

    private final ChangeRows rows;
    private final Clock clock;
    private List<Emission.Element> elements = new ArrayList<>();
    private FeedPosition position;
    private long watermarkMillis;
    private long latestMillis;
    private long arrivedMicros;
    private long lateRows;

    /** Whether the job that writes the stream says what its watermark is, since its rows may come in any order. */
    private boolean derived;

    Follower(ChangeFeed feed, String reader, Following following, Progress from) {
        this.feed = feed;
        this.reader = reader;
        this.following = following;
        table = following.face().table();
        requested = following.requested();
        Column eventTime = following.eventTime();
        eventTimePlace = eventTime == null ? -1 : requested.indexOf(eventTime);
        rows = new ChangeRows(following);
        if (following.face().form().isVersions() && table.eventTime() != null) {
            clock = Clock.VERSIONS;
        } else {
            clock = eventTime == null ? Clock.COMMITS : Clock.EVENTS;
        }
        position = from.position();
        latestMillis = from.latestMillis();
        arrivedMicros = from.arrivedMicros();
        lateRows = from.lateRows();
        watermarkMillis = NEVER;
        if (clock != Clock.VERSIONS) {
            advance(from.watermarkMillis());
        }
    }

    /** Waits a while for changes. If the feed fails, nothing has been passed over and the call may be made again. */
    Emission next() {
        boolean timed = following.timed() && (clock != Clock.EVENTS || following.idleAdvance() != null || derived);
        FeedBatch batch = feed.read(
                new FeedRequest(table.name(), requested, position, timed ? TIMED_WAIT_MILLIS : UNTIMED_WAIT_MILLIS)
                        .withReader(new FeedRequest.Reader(reader, lateRows)));
        Long given = clock == Clock.EVENTS ? batch.watermarkMicros() : null;
        derived = given != null;
        batch.changes().forEach(this::add);
        if (given != null && given != NEVER) {
            advance(millisDown(given));
        }
        position = batch.position();
        if (clock != Clock.VERSIONS) {
            complete(position.completeMicros());
        } else if (batch.caughtUp()) {
            long cut = millisDown(position.completeMicros());
            advance(latestMillis > cut + CLOCK_SKEW_MILLIS ? ANY_TIME : cut);
        }
        Emission emission =
                new Emission(elements, new Progress(position, watermarkMillis, latestMillis, arrivedMicros, lateRows));
        elements = new ArrayList<>();
        return emission;
    }

    private void add(Change change) {
        if (clock == Clock.VERSIONS) {
            latestMillis = Math.max(latestMillis, millisUp(change.micros()));
        } else if (clock == Clock.EVENTS || change.kind() != Change.Kind.SNAPSHOT) {
            complete(change.micros() - 1);
        }
        if (clock != Clock.EVENTS) {
            emit(change, millisUp(change.micros()));
            return;
        }
        long millis = millisDown((Long) requireNonNull(change.row()[eventTimePlace]));
        boolean late = millis <= watermarkMillis;
        lateRows += late ? 1 : 0;
        if (!late || following.lateRows() == LateRows.KEEP) {
            emit(change, millis);
        }
        latestMillis = Math.max(latestMillis, millis);
        arrivedMicros = change.micros();
        if (!derived) {
            advance(behindLatest());
        }
    }

    /** Nothing that follows was committed at or before this time. */
    private void complete(long micros) {
        if (micros == NEVER) {
            return;
        }
        Duration idle = following.idleAdvance();
        if (clock == Clock.COMMITS) {
            advance(millisDown(micros));
        } else if (idle != null && arrivedMicros != NEVER) {
            advance(behindLatest() + millisDown(micros - arrivedMicros) - idle.toMillis());
        }
    }

    private long behindLatest() {
        return latestMillis - table.latenessMillis() - 1;
    }

    private void emit(Change change, long millis) {
        rows.convert(change, row -> elements.add(new Emission.Element(row, millis)));
    }

    private void advance(long millis) {
        if (millis > watermarkMillis) {
            watermarkMillis = millis;
            elements.add(new Emission.Element(null, millis));
        }
    }
}
