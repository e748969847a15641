package io.streamhouse.storage.lake;

import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.row.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What a lake table should hold at one cut. Immutable. */
public record TableModel(TableSchema schema, TableCut cut, NavigableMap<Key, Object[]> rows) {
    /** A key, a day to partition by, and a text. */
    public static final TableSchema SIMPLE = schema(List.of(0), "id INTEGER", "day DATE", "note VARCHAR");

    /** Each column is its name, a space and its type. */
    public static TableSchema schema(List<Integer> key, String... columns) {
        List<Column> parsed = new ArrayList<>();
        for (String column : columns) {
            int space = column.lastIndexOf(' ');
            parsed.add(new Column(
                    parsed.size() + 1, column.substring(0, space), DataType.parse(column.substring(space + 1))));
        }
        return new TableSchema(parsed, key);
    }

    /** Rows of {@link #SIMPLE}, over three days. */
    public static List<Object[]> simpleRows(IntStream ids, String note) {
        return ids.mapToObj(id -> new Object[] {id, 20_000 + id % 3, note + id}).toList();
    }

    /** The generation after this one, or the first after null, with these rows. */
    public static TableModel generationAfter(TableModel previous, TableSchema schema, List<Object[]> rows) {
        TableCut cut = previous == null ? new TableCut(0, 0, 0, 0, 0) : previous.cut;
        TableCut start = new TableCut(cut.sequence(), cut.position(), cut.timeMicros(), cut.generation() + 1, 0);
        return new TableModel(schema, start, new TreeMap<>()).with(rows, List.of());
    }

    /** The next cut, after these writes and then these deletes. */
    public TableModel with(List<Object[]> written, List<Object[]> deleted) {
        NavigableMap<Key, Object[]> next = new TreeMap<>(rows);
        written.forEach(row -> next.put(Key.of(schema, row), row));
        deleted.forEach(row -> next.remove(Key.of(schema, row)));
        long offset = cut.offset() + 2L * written.size() + 3L * deleted.size();
        return new TableModel(
                schema,
                new TableCut(
                        cut.sequence() + 1,
                        cut.position() + 100,
                        cut.timeMicros() + 7,
                        cut.generation(),
                        offset,
                        cut.revision()),
                next);
    }

    /** The next cut, with the same rows under a schema that this one's evolves to. */
    public TableModel evolvedTo(TableSchema later) {
        Projection projection = Projection.between(schema, later);
        NavigableMap<Key, Object[]> next = new TreeMap<>();
        rows.forEach((key, row) -> next.put(key, projection.apply(row)));
        return new TableModel(
                later,
                new TableCut(
                        cut.sequence() + 1,
                        cut.position() + 100,
                        cut.timeMicros() + 7,
                        cut.generation(),
                        cut.offset(),
                        cut.revision() + 1),
                next);
    }

    /** Commits the way here from an earlier model, or from null. */
    public MaintenanceCost commitTo(LakeTable table, TableModel from) {
        Map<Key, Object[]> old = from == null || from.cut.generation() != cut.generation() ? Map.of() : from.rows;
        Map<Key, RowChange> changes = new TreeMap<>();
        rows.forEach((key, row) -> {
            if (!old.containsKey(key)
                    || (from.schema.equals(schema)
                            ? old.get(key) != row
                            : !Arrays.deepEquals(
                                    Projection.between(from.schema, schema).apply(old.get(key)), row))) {
                changes.put(key, new RowChange(key, old.containsKey(key), row, false, timeOf(key)));
            }
        });
        old.forEach((key, row) -> {
            if (!rows.containsKey(key)) {
                Object[] keyOnly = new Object[schema.columns().size()];
                schema.key()
                        .forEach(index -> keyOnly[index] = row[
                                from.schema.indexOf(schema.columns().get(index).id())]);
                changes.put(key, new RowChange(key, true, keyOnly, true, 0));
            }
        });
        return table.commit(
                from == null ? null : from.cut, cut, schema, changes.values().iterator());
    }

    /** Sorted. */
    public List<String> spelledRows() {
        return rows.values().stream().map(ScannedRows::spell).sorted().toList();
    }

    /** The commit time that a key's rows are written with. */
    public static long timeOf(Key key) {
        return key.hashCode();
    }
}
