package io.streamhouse.storage.lake;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.RowCodec;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.row.Key;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All the rows of a table after a commit, for a change of schema that its files cannot stay through: the old rows,
 * projected and sorted, merged with the commit's changes. Spills to disk past a memory bound.
 */
public final class Rewrite implements Iterator<RowChange>, AutoCloseable {
    private final SpillingSorter sorter;
    private final TableSchema schema;
    private final Projection projection;
    private final RowCodec codec;
    private Iterator<SpillingSorter.Entry> old = Collections.emptyIterator();
    private Iterator<RowChange> changes = Collections.emptyIterator();
    private @Nullable RowChange oldRow;
    private @Nullable RowChange change;
    private @Nullable RowChange next;

    public Rewrite(TableSchema from, TableSchema to, Path scratch, long memoryBytes) {
        sorter = new SpillingSorter(scratch, memoryBytes);
        schema = to;
        projection = Projection.between(from, to);
        codec = new RowCodec(TimedRows.schema(to));
    }

    /**
     * Whether other engines would read the old files wrongly. Neither Iceberg 2 nor Paimon has a value for a column
     * that a file lacks but NULL, and a file's partition is fixed with the name and type of its column.
     *
     * @throws IllegalArgumentException if the one schema cannot evolve to the other
     */
    public static boolean isNeeded(TableSchema from, TableSchema to, @Nullable Partitioning partitioning) {
        Evolution.obstacle(from, to).ifPresent(obstacle -> {
            throw new IllegalArgumentException("a lake table cannot evolve: " + obstacle);
        });
        return Evolution.fills(from, to)
                || !partitionColumn(from, partitioning).equals(partitionColumn(to, partitioning));
    }

    private static Optional<Column> partitionColumn(TableSchema schema, @Nullable Partitioning partitioning) {
        return partitioning == null || !partitioning.fits(schema)
                ? Optional.empty()
                : schema.columns().stream()
                        .filter(column -> column.name().equals(partitioning.column()))
                        .findAny();
    }

    /** Takes the rows of the earlier schema, in any order. */
    public void add(@Nullable Object[] values, long timeMicros) {
        @Nullable Object[] row = projection.apply(values);
        sorter.add(Key.of(schema, row).bytes(), codec.encode((byte) 0, TimedRows.of(row, timeMicros)));
    }

    /** Once all old rows have been added. */
    public Iterator<RowChange> with(Iterator<RowChange> commit) {
        old = sorter.sorted();
        changes = commit;
        oldRow = nextOld();
        change = nextChange();
        return this;
    }

    @Override
    public boolean hasNext() {
        while (next == null && (oldRow != null || change != null)) {
            int order = oldRow == null ? 1 : change == null ? -1 : oldRow.key().compareTo(change.key());
            RowChange least = requireNonNull(order < 0 ? oldRow : change);
            next = least.deleted() ? null : least;
            oldRow = order <= 0 ? nextOld() : oldRow;
            change = order >= 0 ? nextChange() : change;
        }
        return next != null;
    }

    @Override
    public RowChange next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        RowChange row = requireNonNull(next);
        next = null;
        return row;
    }

    @Override
    public void close() {
        sorter.close();
    }

    private @Nullable RowChange nextChange() {
        return changes.hasNext() ? changes.next() : null;
    }

    private @Nullable RowChange nextOld() {
        if (!old.hasNext()) {
            return null;
        }
        SpillingSorter.Entry entry = old.next();
        @Nullable Object[] row = codec.decode(entry.value());
        return new RowChange(Key.wrap(entry.key()), false, TimedRows.values(row), false, TimedRows.timeMicros(row));
    }
}
