package io.streamhouse.server.reflexes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sandbox.TemporaryDirectory;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TriggerTest {
    private static final int KEYS = 3;
    private static final int END = 150;

    private record Event(long time, long key, boolean matches, boolean deletes) {}

    static Reflex reflex(String condition, Long lasting, long suppression) {
        List<Column> columns = List.of(
                new Column(1, "key", DataType.Primitive.BIGINT), new Column(2, "place", DataType.Primitive.BIGINT));
        return new Reflex(
                "id",
                "r",
                new TableName("s", "t"),
                FeedPosition.after(0),
                columns,
                0,
                List.of(0),
                true,
                condition,
                lasting,
                suppression,
                null,
                List.of(),
                false,
                null);
    }

    @Property(tries = 50, seed = "8", shrinking = ShrinkingMode.OFF)
    void firesAsAClockThatTicksWouldWhateverTheBatchesAndCrashes(@ForAll long seed) {
        Random random = new Random(seed);
        long suppression = random.nextInt(3) * 7L;
        Reflex reflex = List.of(
                        reflex("c", null, suppression),
                        reflex("c", 0L, suppression),
                        reflex("c", 6L, suppression),
                        reflex(null, 6L, suppression))
                .get(random.nextInt(4));
        List<Event> events = new ArrayList<>();
        for (long time = 1; time < END - 30; time += random.nextInt(4)) {
            events.add(new Event(
                    time,
                    random.nextInt(KEYS),
                    reflex.condition() == null || random.nextInt(3) > 0,
                    random.nextInt(10) == 0));
        }
        try (TemporaryDirectory directory = new TemporaryDirectory("reflex-")) {
            assertThat(run(reflex, events, directory.path().resolve("reflex.db"), random))
                    .containsExactlyInAnyOrderElementsOf(model(reflex, events));
        }
    }

    private static List<String> run(Reflex reflex, List<Event> events, Path file, Random random) {
        while (true) {
            try (ReflexStore store = new ReflexStore(file, reflex.types())) {
                Trigger trigger = new Trigger(reflex, store);
                int next = store.position() == null ? 0 : (int) store.position().micros();
                for (; next < events.size() && random.nextInt(40) > 0; next++) {
                    Event event = events.get(next);
                    if (random.nextInt(4) == 0) {
                        trigger.advance(event.time() - 1 - random.nextInt(2));
                    }
                    Object[] row = {event.key(), (long) next};
                    if (event.deletes()) {
                        trigger.delete(event.time(), row);
                    } else {
                        trigger.see(event.time(), row, event.matches());
                    }
                    store.reach(FeedPosition.after(next + 1));
                    if (random.nextInt(20) == 0) {
                        store.commit();
                    }
                }
                if (next == events.size()) {
                    trigger.advance(END);
                    assertThat(trigger.wakeMicros())
                            .as("nothing is left to wake")
                            .isEqualTo(ReflexStore.NEVER);
                    assertThat(store.firings(1_000)).extracting(Firing::micros).isSorted();
                    return store.firings(1_000).stream()
                            .map(firing -> firing.micros() + ":" + firing.row()[1])
                            .toList();
                }
            }
        }
    }

    private static List<String> model(Reflex reflex, List<Event> events) {
        List<String> fired = new ArrayList<>();
        Long lasting = reflex.lastingMicros();
        for (long key = 0; key < KEYS; key++) {
            long since = -1;
            long lastFired = -END;
            int lastRow = -1;
            boolean told = false;
            for (long now = 0; now <= END; now++) {
                // The place after the last is the end of this tick.
                for (int place = 0; place <= events.size(); place++) {
                    Event event = place < events.size() ? events.get(place) : null;
                    if (event != null && (event.time() != now || event.key() != key)) {
                        continue;
                    }
                    boolean begins = false;
                    if (event != null && (event.deletes() || !event.matches())) {
                        since = -1;
                    } else if (event != null) {
                        begins = since < 0 || lasting == null || reflex.condition() == null;
                        since = begins ? now : since;
                        told &= !begins;
                        lastRow = place;
                    }
                    boolean due = lasting == null
                            ? begins
                            : (event == null || begins) && since >= 0 && !told && now >= since + lasting;
                    if (due && now >= lastFired + reflex.suppressionMicros()) {
                        fired.add(now + ":" + lastRow);
                        lastFired = now;
                        told = true;
                    }
                }
            }
        }
        return fired;
    }

    @Test
    void aRowThatMovesToAnotherKeyIsNotMissedAtTheOldOne(@TempDir Path directory) {
        Reflex reflex = reflex(null, 5L, 0);
        try (ReflexStore store = new ReflexStore(directory.resolve("reflex.db"), reflex.types())) {
            Trigger trigger = new Trigger(reflex, store);
            Object[] before = {1L, 0L};
            Object[] after = {2L, 0L};
            trigger.see(1, before, true);
            trigger.move(2, before, after);
            trigger.see(2, after, true);
            trigger.advance(END);
            assertThat(store.firings(2)).extracting(Firing::micros).containsExactly(7L);
        }
    }

    @Test
    void refusesTheStateOfANewerBuild(@TempDir Path directory) throws SQLException {
        Path file = directory.resolve("reflex.db");
        try (var connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                var statement = connection.createStatement()) {
            statement.execute("PRAGMA user_version = 2");
        }
        assertThatThrownBy(() -> new ReflexStore(file, List.of()).close()).hasMessageContaining("in format 2");
    }
}
