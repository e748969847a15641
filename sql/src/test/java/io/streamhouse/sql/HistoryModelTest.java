package io.streamhouse.sql;

import static io.streamhouse.sql.Remembered.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.assertj.core.util.Files;

/** Random writes, crashes, truncations and moves between tiers, against a model that replays the writes for every answer. */
class HistoryModelTest {
    private static final int KEYS = 6;
    private static final int START = 100;

    /** Each way to write a left join whose condition fixes the key, and so each way in which one is rewritten. */
    private static final List<String> JOINS = List.of(
            "SELECT n, v FROM e LEFT JOIN t FOR SYSTEM_TIME AS OF e.moment AS p ON p.a = e.a AND e.b = p.b",
            "SELECT n, v FROM e LEFT JOIN t FOR SYSTEM_TIME AS OF moment p ON p.a = e.a AND p.b = e.b AND v < 99",
            "SELECT n, v FROM e LEFT JOIN t FOR SYSTEM_TIME AS OF moment USING (a, b)",
            "SELECT n, v FROM e LEFT OUTER JOIN t p FOR SYSTEM_TIME AS OF e.moment ON p.a || p.b = e.a || e.b",
            "SELECT n, v FROM e NATURAL LEFT JOIN t FOR SYSTEM_TIME AS OF e.moment",
            "SELECT n, v FROM e LEFT JOIN t FOR SYSTEM_TIME AS OF e.moment::VARCHAR p ON (p.a = e.a AND p.b = e.b)",
            "SELECT n, (SELECT v FROM t FOR SYSTEM_TIME AS OF e.moment WHERE t.a = e.a AND t.b = e.b) FROM e");

    private static java.io.File directory;
    private static House house;

    /** A write of a value, or without one a delete, and the event time that it gives. */
    private record Write(int time, int key, Integer value, int since) {}

    private record Event(int n, Integer key, Integer time) {}

    @BeforeContainer
    static void open() throws Exception {
        directory = Files.newTemporaryFolder();
        house = new House(directory.toPath(), SqlLimits.DEFAULT);
    }

    @AfterContainer
    static void close() throws SQLException {
        house.close();
        Files.delete(directory);
    }

    @Property(tries = 20, seed = "20310506", shrinking = ShrinkingMode.OFF)
    void everyPastStateAndEveryJoinIsTheModels(@ForAll long seed, @ForAll boolean eventTimes) throws Exception {
        Random random = new Random(seed);
        Remembered table = new Remembered(
                house,
                "shop.t",
                START,
                2,
                "a INTEGER",
                "b VARCHAR",
                "v INTEGER",
                (eventTimes ? "since" : "other") + " TIMESTAMP");
        Model model = new Model(eventTimes);
        int now = START;
        for (int step = 0; step < 16; step++) {
            now += 1 + random.nextInt(3);
            write(random, table, model, now);
            table.cut(now);
            if (random.nextInt(4) == 0) {
                table.toLake();
            }
            if (random.nextInt(5) == 0) {
                table.toHistory();
            }
            int time = START + random.nextInt(now - START + 1);
            if (step % 4 == 3) {
                assertThat(house.rows(
                                "SELECT a, b, v FROM t FOR SYSTEM_TIME AS OF to_timestamp(" + time + ") ORDER BY ALL"))
                        .isEqualTo(model.rows(time));
            }
        }
        checkJoins(random, model, now);
        checkReplay(model, now, START + random.nextInt(now - START));
    }

    private static void write(Random random, Remembered table, Model model, int now) {
        if (random.nextInt(4) == 0) {
            table.crash(now, row(random.nextInt(KEYS), 99, now));
        }
        if (random.nextInt(12) == 0) {
            table.restart(now, now);
            IntStream.range(0, KEYS).forEach(key -> model.writes.add(new Write(now, key, null, 0)));
        }
        for (int count = random.nextInt(5); count > 0; count--) {
            int key = random.nextInt(KEYS);
            Write write =
                    new Write(now, key, random.nextInt(4) == 0 ? null : random.nextInt(9), START + random.nextInt(30));
            model.writes.add(write);
            if (write.value() == null) {
                table.delete(now, key / 2, "k" + key % 2);
            } else {
                table.put(now, row(key, write.value(), write.since()));
            }
        }
    }

    private static Object[] row(int key, int value, int since) {
        return new Object[] {key / 2, "k" + key % 2, value, since * SECOND};
    }

    private static void checkJoins(Random random, Model model, int now) {

        List<Event> events = IntStream.range(0, 60)
                .mapToObj(n -> new Event(
                        n,
                        random.nextInt(15) == 0 ? null : random.nextInt(KEYS + 1),
                        random.nextInt(15) == 0 ? null : START + random.nextInt(now - START + 1)))
                .toList();
        String with =
                "WITH e AS (SELECT n, k // 2 AS a, 'k' || k % 2 AS b, make_timestamp(s::BIGINT * 1000000) AS moment FROM (VALUES "
                        + events.stream()
                                .map(event -> "(%s, %s, %s)".formatted(event.n(), event.key(), event.time()))
                                .collect(Collectors.joining(", "))
                        + ") AS given(n, k, s)) ";
        for (String join : JOINS) {
            assertThat(house.rows(with + join + " ORDER BY n"))
                    .as(join)
                    .isEqualTo(events.stream()
                            .map(event -> Arrays.asList(event.n(), model.value(event.key(), event.time()))
                                    .toString())
                            .toList());
        }
        for (String join : List.of("JOIN", "LEFT JOIN")) {
            assertThat(house.rows(with + "SELECT n FROM e " + join
                            + " t FOR SYSTEM_TIME AS OF moment p ON p.a = e.a AND p.b = e.b"
                            + (join.equals("JOIN") ? "" : " WHERE v < 5") + " ORDER BY n"))
                    .isEqualTo(events.stream()
                            .filter(event -> Objects.requireNonNullElse(model.value(event.key(), event.time()), 99)
                                    < (join.equals("JOIN") ? 99 : 5))
                            .map(event -> "[" + event.n() + "]")
                            .toList());
        }
        List<String> expected = new ArrayList<>();
        for (Event event : events) {
            Integer own = model.value(event.key(), event.time());
            Integer first = model.value(event.key() == null ? null : event.key() / 2 * 2, event.time());
            if (own != null && own != 3) {
                expected.add(Arrays.asList(event.n(), own, first != null && first > own ? first : null)
                        .toString());
            }
        }
        assertThat(house.rows(with + """
                        SELECT n, p.v, q.v FROM e JOIN t FOR SYSTEM_TIME AS OF moment p ON p.a = e.a AND p.v <> 3 AND p.b = e.b
                        LEFT JOIN t FOR SYSTEM_TIME AS OF moment q ON q.b = 'k0' AND q.a = p.a AND q.v > p.v ORDER BY n""")).isEqualTo(expected);
    }

    /** The rows at one time, with the changes since then, are the rows now. */
    private static void checkReplay(Model model, int now, int time) {
        Set<String> rows = new TreeSet<>(model.rows(time));
        for (String change : house.rows("""
                SELECT _change_type IN ('insert', 'update_after') AS adds, a, b, v FROM "t$changes"
                FOR SYSTEM_TIME BETWEEN to_timestamp(%s) + INTERVAL 1 MICROSECOND AND to_timestamp(%s)
                ORDER BY _changed_at, adds""".formatted(time, now))) {
            String row = "[" + change.substring(change.indexOf(' ') + 1);
            assertThat(change.startsWith("[true") ? rows.add(row) : rows.remove(row))
                    .as(change)
                    .isTrue();
        }
        assertThat(rows).containsExactlyElementsOf(model.rows(now));
        assertThat(house.rows("SELECT a, b, _valid_from FROM \"t$history\" GROUP BY ALL HAVING count(*) > 1"))
                .isEmpty();
    }

    private static final class Model {
        final List<Write> writes = new ArrayList<>();
        private final boolean eventTimes;

        Model(boolean eventTimes) {
            this.eventTimes = eventTimes;
        }

        List<String> rows(int time) {
            return IntStream.range(0, KEYS)
                    .filter(key -> value(key, time) != null)
                    .mapToObj(key ->
                            List.of(key / 2, "k" + key % 2, value(key, time)).toString())
                    .toList();
        }

        Integer value(Integer key, Integer time) {
            if (key == null || time == null) {
                return null;
            }
            List<Write> own =
                    writes.stream().filter(write -> write.key() == key).toList();
            if (eventTimes) {
                return byEventTime(own, time);
            }
            return own.stream()
                    .filter(write -> write.time() <= time)
                    .reduce((a, b) -> b)
                    .map(Write::value)
                    .orElse(null);
        }

        /** A delete ends the version that is the row then, at its own time or just after the version's. */
        private static Integer byEventTime(List<Write> own, int time) {
            TreeMap<Integer, Write> versions = new TreeMap<>();
            Map<Integer, Integer> lastValid = new HashMap<>();
            Integer row = null;
            for (Write write : own) {
                if (write.value() != null) {
                    versions.put(write.since(), write);
                    lastValid.remove(write.since());
                    row = row == null ? write.since() : Math.max(row, write.since());
                } else if (row != null) {
                    lastValid.put(row, Math.max(write.time() - 1, row));
                    row = null;
                }
            }
            Integer since = versions.floorKey(time);
            return since == null || time > lastValid.getOrDefault(since, time)
                    ? null
                    : versions.get(since).value();
        }
    }
}
