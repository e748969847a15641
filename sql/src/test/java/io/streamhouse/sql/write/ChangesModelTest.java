package io.streamhouse.sql.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.syntax.Expression;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.Changelog;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.MemoryHotStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random statements against a map that is changed one row at a time. A row is a key, a version, an event time and a value. */
class ChangesModelTest {
    private static final int KEYS = 12;
    private static final long DEFAULT_VALUE = 7;
    private static final List<Integer> ALL = List.of(0, 1, 2, 3);

    /** The current rows, and every version by its key and event time. */
    private record Model(Map<Long, List<Long>> rows, Map<List<Long>, List<Long>> versions) {
        Model copy() {
            return new Model(new HashMap<>(rows), new HashMap<>(versions));
        }
    }

    @Property(tries = 150, seed = "1")
    void agreesWithTheModel(@ForAll long seed, @ForAll boolean versioned, @ForAll boolean timed) {
        Random random = new Random(seed);
        NativeTable table = table(versioned, timed);
        MemoryHotStore hot = new MemoryHotStore();
        Generation generation = new Generation(1, table.schema());
        TableWriter writer = TableWriter.create(hot, generation, 1);
        // So little memory that most statements spill.
        Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")), 400, Long.MAX_VALUE);
        Model model = new Model(Map.of(), Map.of());
        for (int turn = 1; turn <= 25; turn++) {
            Action action = List.of(Action.INSERT, Action.UPSERT, Action.UPSERT, Action.UPDATE, Action.DELETE)
                    .get(random.nextInt(5));
            List<Integer> given = ALL.stream()
                    .filter(index -> index == 0 || random.nextInt(4) > 0)
                    .toList();
            List<Object[]> rows = Stream.generate(() -> row(random, given))
                    .limit(1 + random.nextInt(action == Action.UPSERT ? 20 : 4))
                    .toList();

            Model next = model.copy();
            long expected = apply(next, table, action, given, rows);
            long affected = -1;
            try (Changes changes = new Changes(table, scratch, null, () -> {})) {
                changes.gives(given);
                rows.forEach(row -> changes.add(action, row, 1));
                affected = changes.check(hot.table(generation));
                changes.writeTo(writer, new Stamp(turn, turn));
                model = next;
            } catch (StreamhouseException refused) {
                assertThat(refused.code())
                        .isIn(ErrorCode.DUPLICATE_KEY, ErrorCode.INVALID_VALUE, ErrorCode.INVALID_REQUEST);
            }
            assertThat(affected).isEqualTo(expected);

            Model stored = replay(hot.table(generation), writer.flush());
            assertThat(stored.rows()).isEqualTo(model.rows());
            if (timed) {
                assertThat(stored.versions()).isEqualTo(model.versions());
            }
        }
    }

    /** Returns the rows affected, or -1 if the statement must fail. */
    private static long apply(
            Model model, NativeTable table, Action action, List<Integer> given, List<Object[]> edits) {
        Set<Long> updated = new HashSet<>();
        long affected = 0;
        for (Object[] edit : edits) {
            Long key = (Long) edit[0];
            List<Long> old = model.rows().get(key);
            if ((action == Action.INSERT && old != null) || (action == Action.UPDATE && !updated.add(key))) {
                return -1;
            }
            if (action == Action.DELETE || (action == Action.UPDATE && old == null)) {
                affected += model.rows().remove(key) == null ? 0 : 1;
                continue;
            }
            List<Long> row = new ArrayList<>(old == null ? Arrays.asList(key, null, null, DEFAULT_VALUE) : old);
            given.forEach(index -> row.set(index, (Long) edit[index]));
            if ((table.version() >= 0 && row.get(1) == null) || (table.eventTime() >= 0 && row.get(2) == null)) {
                return -1;
            }
            if (table.version() >= 0 && old != null && row.get(1) < old.get(1)) {
                continue;
            }
            if (table.eventTime() < 0 || old == null || row.get(2) >= old.get(2)) {
                model.rows().put(key, row);
            } else if (action == Action.UPDATE
                    || ALL.stream().anyMatch(index -> !given.contains(index) && old.get(index) != null)) {
                return -1;
            }
            model.versions().put(Arrays.asList(key, row.get(2)), row);
            affected++;
        }
        return affected;
    }

    private static Model replay(HotTable table, TablePoint to) {
        Model stored = new Model(new HashMap<>(), new HashMap<>());
        Changelog.read(table, 0, to, change -> {
            List<Long> row =
                    Arrays.stream(change.after().values()).map(Long.class::cast).toList();
            if (change.after().tombstone()) {
                stored.rows().remove(row.get(0));
            } else {
                stored.rows().put(row.get(0), row);
                stored.versions().put(Arrays.asList(row.get(0), row.get(2)), row);
            }
        });
        return stored;
    }

    private static Object[] row(Random random, List<Integer> given) {
        Object[] row = new Object[ALL.size()];
        given.forEach(index -> row[index] = index > 0 && random.nextInt(40) == 0 ? null : (Long) random.nextLong(KEYS));
        return row;
    }

    private static NativeTable table(boolean versioned, boolean timed) {
        return Definitions.create(
                new TableName("app", "t"),
                List.of(
                        new Write.ColumnDefinition("id", Primitive.BIGINT, false, Expression.NULL),
                        new Write.ColumnDefinition("v", Primitive.BIGINT, false, Expression.NULL),
                        new Write.ColumnDefinition("since", Primitive.TIMESTAMP, false, Expression.NULL),
                        new Write.ColumnDefinition(
                                "n", Primitive.BIGINT, false, Expression.of(Long.toString(DEFAULT_VALUE)))),
                List.of("id"),
                Map.of(
                        Definitions.VERSION,
                        versioned ? "v" : "default",
                        Definitions.EVENT_TIME,
                        timed ? "since" : "default"));
    }
}
