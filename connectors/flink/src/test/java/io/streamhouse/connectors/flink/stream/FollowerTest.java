package io.streamhouse.connectors.flink.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.engine.TableDescription;
import io.streamhouse.catalog.feed.Change;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.flink.scan.JsonState;
import io.streamhouse.connectors.flink.type.Infinities;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.flink.table.data.RowData;

/** What a job gets must not depend on how the feed is cut into batches, nor on where the job is restored. */
class FollowerTest {
    private static final TableName NAME = new TableName("app", "t");
    private static final List<Column> COLUMNS =
            List.of(new Column(1, "n", Primitive.INTEGER), new Column(2, "seen", Primitive.TIMESTAMP));

    private static final JsonState<Progress> STATE = new JsonState<>(Progress.class);
    private static final long LATENESS_MILLIS = 2;
    private static final long IDLE_MILLIS = 3;

    private final List<Change> log = new ArrayList<>();
    private Random random;
    private long cutMicros;

    private Progress last;

    @Property(seed = "1", tries = 300)
    void eachChangeComesOnceAndNeverBehindAWatermark(@ForAll long seed) throws IOException {
        begin(seed);
        for (int n = random.nextInt(5); n > 0; n--) {
            log.add(new Change(Change.Kind.SNAPSHOT, random.nextInt(10_000), null, row(0)));
        }
        for (int n = random.nextInt(30); n > 0; n--) {
            Change.Kind kind = Change.Kind.values()[1 + random.nextInt(3)];
            log.add(new Change(
                    kind,
                    commit(),
                    kind == Change.Kind.INSERT ? null : row(0),
                    kind == Change.Kind.DELETE ? null : row(0)));
        }
        List<String> expected = new ArrayList<>();
        for (Change change : log) {
            long millis = (change.micros() + 999) / 1000;
            if (change.before() != null) {
                expected.add((change.after() == null ? "-D " : "-U ") + change.before()[0] + " " + millis);
            }
            if (change.after() != null) {
                expected.add((change.before() == null ? "+I " : "+U ") + change.after()[0] + " " + millis);
            }
        }

        assertThat(run(following(Face.Form.VERSIONS, false, null, LateRows.KEEP), 2))
                .isEqualTo(expected);
        assertThat(last.watermarkMillis()).isEqualTo(cutMicros / 1000);
    }

    @Property(seed = "1", tries = 300)
    void whichRowsAreLateDependsOnTheStreamAlone(@ForAll long seed, @ForAll boolean idle, @ForAll LateRows handling)
            throws IOException {
        begin(seed);
        for (int n = 0; n < 30; n++) {
            log.add(new Change(Change.Kind.INSERT, commit(), null, row(n * 1000L + random.nextInt(8_000) - 9_000)));
        }
        List<String> expected = new ArrayList<>();
        long latest = Integer.MIN_VALUE;
        long earliestAllowed = Long.MIN_VALUE;
        long arrived = log.get(0).micros();
        int late = 0;
        for (Change change : log) {
            long quiet = idle ? Math.max(0, (change.micros() - 1 - arrived) / 1000 - IDLE_MILLIS) : 0;
            earliestAllowed = Math.max(earliestAllowed, latest - LATENESS_MILLIS + quiet);
            long millis = Math.floorDiv((Long) change.row()[1], 1000);
            boolean behind = millis < earliestAllowed;
            late += behind ? 1 : 0;
            if (!behind || handling == LateRows.KEEP) {
                expected.add("+I " + change.row()[0] + " " + millis + (behind ? " late" : ""));
            }
            latest = Math.max(latest, millis);
            arrived = change.micros();
        }

        assertThat(run(following(Face.Form.ROWS, true, idle ? Duration.ofMillis(IDLE_MILLIS) : null, handling), 1))
                .isEqualTo(expected);
        assertThat(last.lateRows()).isEqualTo(late);
    }

    @Example
    void storedStateIsReadAndANewerFormatRefused() throws IOException {
        byte[] stored = """
                {"position":{"version":1,"phase":"CHANGES","tableId":2,"micros":9,"key":null,"generation":3,"offset":4},\
                "watermarkMillis":5,"latestMillis":6,"arrivedMicros":7,"lateRows":8}""".getBytes(StandardCharsets.UTF_8);
        assertThat(STATE.deserialize(1, stored))
                .isEqualTo(new Progress(new FeedPosition(1, FeedPosition.Phase.CHANGES, 2, 9, null, 3, 4), 5, 6, 7, 8));
        assertThatThrownBy(() -> STATE.deserialize(2, stored)).hasMessageContaining("has format 2");
    }

    @Example
    void aServerThatIsAwayIsAskedAgainAndARefusalIsNot() {
        Deque<RuntimeException> failures = new ArrayDeque<>(List.of(
                new UncheckedIOException(new IOException("closed")),
                new StreamhouseException(ErrorCode.UNAVAILABLE, "starting", "Ask again."),
                new StreamhouseException(ErrorCode.POSITION_LOST, "lost", "Start anew.")));
        ChangeFeed feed = new PatientFeed(request -> {
            throw failures.remove();
        });
        assertThatThrownBy(() -> feed.read(new FeedRequest(NAME, COLUMNS, FeedPosition.snapshot(), 0)))
                .hasMessage("lost");
    }

    private void begin(long seed) {
        random = new Random(seed);
        log.clear();
        cutMicros = 10_000;
    }

    /** The time of the last change's commit or of a later one, often within the same millisecond. */
    private long commit() {
        boolean first = cutMicros == 10_000;
        cutMicros += first || random.nextBoolean() ? 500 * (1 + random.nextInt(random.nextBoolean() ? 2 : 20)) : 0;
        return cutMicros;
    }

    private Object[] row(long seenMicros) {
        return new Object[] {random.nextInt(), seenMicros};
    }

    private static Following following(Face.Form form, boolean stream, Duration idle, LateRows handling) {
        TableDescription table = new TableDescription(
                1, NAME, COLUMNS, List.of("n"), stream ? "seen" : null, true, 0, stream, LATENESS_MILLIS, !stream);
        Face face = new Face(table, form);
        Following planned = new Following(
                face, face.columns(), FeedPosition.earliest(), false, true, idle, handling, Infinities.FAIL);
        return Json.read(Json.write(planned), Following.class);
    }

    /** The rows that a job would keep, which fails now and then and loses all since its last checkpoint. */
    private List<String> run(Following following, int rowTime) throws IOException {
        List<String> rows = new ArrayList<>();
        byte[] checkpoint = STATE.serialize(Progress.at(following.start()));
        int checkpointed = 0;
        Follower follower = null;
        long watermark = Long.MIN_VALUE;
        do {
            if (follower == null || random.nextInt(6) == 0) {
                follower = new Follower(this::read, "job", following, STATE.deserialize(1, checkpoint));
                rows.subList(checkpointed, rows.size()).clear();
                watermark = Long.MIN_VALUE;
            }
            Emission emission = follower.next();
            for (Emission.Element element : emission.elements()) {
                RowData row = element.row();
                if (row == null) {
                    assertThat(element.millis()).isGreaterThan(watermark);
                    watermark = element.millis();
                } else {
                    assertThat(row.getTimestamp(rowTime, 3).getMillisecond()).isEqualTo(element.millis());
                    assertThat(row.getTimestamp(rowTime, 3).getNanoOfMillisecond())
                            .isZero();
                    rows.add(row.getRowKind().shortString() + " " + row.getInt(0) + " " + element.millis()
                            + (element.millis() <= watermark ? " late" : ""));
                }
            }
            last = emission.progress();
            if (random.nextInt(3) == 0) {
                checkpoint = STATE.serialize(last);
                checkpointed = rows.size();
            }
        } while (last.position().offset() < log.size());
        return rows;
    }

    /** A feed whose offsets are places in the log. A batch ends anywhere, and between two commits at any time. */
    private FeedBatch read(FeedRequest request) {
        assertThat(request.columns()).doesNotHaveDuplicates();
        int from = (int) request.position().offset();
        int to = Math.min(log.size(), from + random.nextInt(5));
        FeedPosition.Phase phase = FeedPosition.Phase.CHANGES;
        long micros = cutMicros;
        String key = null;
        if (to < log.size()) {
            Change next = log.get(to);
            long given = Math.max(
                    Math.max(10_000, request.position().micros()),
                    to == 0 ? 0 : log.get(to - 1).micros());
            if (next.kind() == Change.Kind.SNAPSHOT) {
                phase = FeedPosition.Phase.SNAPSHOT;
            }
            key = next.micros() <= given ? "00" : null;
            micros = key == null ? given + random.nextLong(next.micros() - given) : given;
        }
        List<Change> changes = log.subList(from, to).stream()
                .map(change -> new Change(
                        change.kind(),
                        change.micros(),
                        asked(request, change.before()),
                        asked(request, change.after())))
                .toList();
        return new FeedBatch(
                changes, new FeedPosition(1, phase, 1, micros, key, 1, to), to == log.size(), COLUMNS, null);
    }

    private static Object[] asked(FeedRequest request, Object[] row) {
        return row == null
                ? null
                : request.columns().stream().map(column -> row[column.id() - 1]).toArray();
    }
}
