package io.streamhouse.storage.hot;

import static io.streamhouse.storage.hot.LogRecord.Kind.DELETE;
import static io.streamhouse.storage.hot.LogRecord.Kind.INSERT;
import static io.streamhouse.storage.hot.LogRecord.Kind.UPDATE_AFTER;
import static io.streamhouse.storage.hot.LogRecord.Kind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What every {@link HotStore} promises. */
public abstract class HotStoreContract {
    protected static final TableSchema PAIRS = new TableSchema(
            List.of(new Column(1, "id", Primitive.BIGINT), new Column(2, "value", Primitive.VARCHAR)), List.of(0));

    private static final AtomicLong IDS = new AtomicLong();

    protected abstract HotStore store();

    protected Generation created(TableSchema schema) {
        Generation generation = new Generation(IDS.incrementAndGet(), schema);
        store().create(generation);
        return generation;
    }

    protected HotTable newTable(TableSchema schema) {
        return store().table(created(schema));
    }

    protected static Version version(Object... values) {
        return new Version(values, 7, 8, 9, false);
    }

    protected static List<LogRecord> read(HotTable table, long from, long to) {
        List<LogRecord> records = new ArrayList<>();
        table.read(new OffsetRange(from, to), records::add);
        return records;
    }

    @Test
    void aNewTableIsEmptyAndCreatingItAgainKeepsItsRows() {
        Generation generation = created(PAIRS);
        HotTable table = store().table(generation);
        assertThat(table.schema()).isEqualTo(PAIRS);
        assertThat(table.startOffset()).isZero();
        assertThat(table.endOffset()).isZero();
        assertThat(read(table, 0, 0)).isEmpty();

        HotWriter writer = table.writer();
        writer.upsert(version(1L, "kept"));
        writer.flush();
        store().create(generation);

        assertThat(store().table(generation).lookup(new Object[] {1L, null}).values())
                .containsExactly(1L, "kept");
        assertThat(table.contains(Stream.of(0L, 1L, 2L)
                        .map(id -> Key.of(table.schema(), new Object[] {id, null}))
                        .toList()))
                .hasToString("{1}");
    }

    @Test
    void aDroppedTableIsNoLongerListed() {
        Generation kept = created(PAIRS);
        Generation dropped = created(PAIRS);
        store().drop(dropped.id());
        store().drop(dropped.id());
        store().trim(dropped.id(), 5);

        assertThat(store().generations()).contains(kept.id()).doesNotContain(dropped.id());
    }

    @Test
    void theChangelogHasFullBeforeImages() {
        HotTable table = newTable(PAIRS);
        Version first = new Version(new Object[] {1L, "a"}, 10, 100, 1, false);
        Version second = new Version(new Object[] {1L, "b"}, Long.MAX_VALUE, -1, 2, false);
        Version tombstone = new Version(new Object[] {1L, null}, 30, 300, 2, true);
        HotWriter writer = table.writer();
        List.of(first, second, tombstone).forEach(writer::upsert);
        writer.delete(new Object[] {1L, null});

        assertThat(writer.flush()).isEqualTo(6);
        assertThat(read(table, 0, 6))
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(
                        new LogRecord(0, INSERT, first),
                        new LogRecord(1, UPDATE_BEFORE, first),
                        new LogRecord(2, UPDATE_AFTER, second),
                        new LogRecord(3, UPDATE_BEFORE, second),
                        new LogRecord(4, UPDATE_AFTER, tombstone),
                        new LogRecord(5, DELETE, tombstone));
        assertThat(table.lookup(new Object[] {1L, null})).isNull();
    }

    @Test
    void flushGivesTheEndOfItsOwnWritesOrElseOfTheTable() {
        HotTable table = newTable(PAIRS);
        HotWriter first = table.writer();
        first.upsert(version(1L, "a"));
        assertThat(first.flush()).isEqualTo(1);
        HotWriter second = table.writer();
        second.upsert(version(2L, "b"));

        assertThat(second.flush()).isEqualTo(2);
        assertThat(first.flush()).isEqualTo(1);
        assertThat(table.writer().flush()).isEqualTo(2);
    }

    @Test
    void aRangeMayEndInOffsetsWithoutRecords() {
        HotTable table = newTable(PAIRS);
        HotWriter writer = table.writer();
        writer.delete(new Object[] {1L, null});
        assertThat(read(table, 0, writer.flush())).isEmpty();
        writer.upsert(version(2L, "b"));
        long afterInsert = writer.flush();
        writer.delete(new Object[] {3L, null});

        assertThat(read(table, 0, writer.flush())).extracting(LogRecord::offset).containsExactly(afterInsert - 1);
    }

    @Test
    void everyValueComesBackExactly() {
        TableSchema schema = EdgeValues.schema();
        HotTable table = newTable(schema);
        HotWriter writer = table.writer();
        List<Object[]> rows = EdgeValues.rows();
        rows.forEach(row -> writer.upsert(version(row)));
        rows.forEach(row -> writer.upsert(version(row)));

        List<LogRecord> records = read(table, 0, writer.flush());
        assertThat(records).hasSize(3 * rows.size());
        for (int index = 0; index < rows.size(); index++) {
            String expected = EdgeValues.show(rows.get(index));
            assertThat(List.of(
                            records.get(index).version(),
                            records.get(rows.size() + 2 * index).version(),
                            table.lookup(rows.get(index))))
                    .allSatisfy(stored ->
                            assertThat(EdgeValues.show(stored.values())).isEqualTo(expected));
        }
    }

    @Test
    void keysThatDifferOnlyInWhereTheyAreSplitStayApart() {
        HotTable table = newTable(new TableSchema(
                List.of(new Column(4, "a", Primitive.VARCHAR), new Column(2, "b", Primitive.VARCHAR)), List.of(1, 0)));
        HotWriter writer = table.writer();
        List<Version> versions =
                List.of(version("", ""), version("x", ""), version("", "x"), version("\0", ""), version("", "\0"));
        versions.forEach(writer::upsert);

        assertThat(writer.flush()).isEqualTo(versions.size());
        assertThat(versions)
                .allSatisfy(
                        each -> assertThat(table.lookup(each.values()).values()).isEqualTo(each.values()));
    }

    @Test
    void anyRangeOfRandomWritesMatchesAModel() {
        Random random = new Random(20);
        HotTable table = newTable(PAIRS);
        HotWriter writer = table.writer();
        Map<Long, String> rows = new HashMap<>();
        List<String> expected = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            long id = random.nextInt(500);
            String old = rows.remove(id);
            if (old != null && random.nextInt(4) == 0) {
                writer.delete(new Object[] {id, null});
                expected.add(expected.size() + " DELETE " + id + " " + old);
                continue;
            }
            String value = "v".repeat(random.nextInt(200)) + step;
            writer.upsert(version(id, value));
            rows.put(id, value);
            if (old != null) {
                expected.add(expected.size() + " UPDATE_BEFORE " + id + " " + old);
            }
            expected.add(expected.size() + (old == null ? " INSERT " : " UPDATE_AFTER ") + id + " " + value);
            if (random.nextInt(step < 500 ? 10 : 5_000) == 0) {
                assertThat(writer.flush()).isEqualTo(expected.size());
            }
        }
        assertThat(writer.flush()).isEqualTo(expected.size());
        assertThat(table.endOffset()).isEqualTo(expected.size());
        for (int round = 0; round < 30; round++) {
            int from = round == 0 ? 0 : random.nextInt(expected.size());
            int to = round == 0 ? expected.size() : Math.min(expected.size(), from + random.nextInt(1 << round / 2));
            assertThat(read(table, from, to).stream()
                            .map(record -> record.offset() + " " + record.kind() + " "
                                    + record.version().values()[0] + " "
                                    + record.version().values()[1])
                            .toList())
                    .isEqualTo(expected.subList(from, to));
        }
    }

    @Test
    void trimmingKeepsTheRowsAndTheLogFromTheOffsetOn() {
        Generation generation = created(PAIRS);
        HotTable table = store().table(generation);
        HotWriter writer = table.writer();
        for (long id = 0; id < 10; id++) {
            writer.upsert(version(id, "v"));
        }
        writer.flush();
        store().trim(generation.id(), 6);

        assertThat(table.startOffset()).isLessThanOrEqualTo(6);
        assertThat(read(table, 6, 10)).hasSize(4);
        assertThat(table.lookup(new Object[] {0L, null})).isNotNull();
    }
}
