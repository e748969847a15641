package io.streamhouse.connectors.cdc.verify;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source's tables for VERIFY. It shares as little as it can with the way that rows are replicated, so that a
 * fault there shows as a difference. It leaves nothing in the source.
 */
public interface TableReader {
    /** The table is gone, has other columns than those asked for, or was rewritten while it was read. */
    final class Changed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Changed(String what) {
            super(what);
        }
    }

    /**
     * Gives every row of one snapshot, taken during the call, in any order and in bounded memory.
     *
     * @param table its name here, not in the source
     * @param rows gets the columns' values as {@link DataType} describes them, though a number may be of a wider class, and what
     *     the type cannot hold is given as text
     * @param checkCancelled called now and then, to throw if the caller has gone
     */
    Bracket read(TableName table, List<Column> columns, Consumer<@Nullable Object[]> rows, Runnable checkCancelled);

    /** Throws unless the source has each of the replica's columns, and the replica each that the source logs. */
    static void requireColumns(List<Column> replica, List<String> all, List<String> logged) {
        List<String> names = replica.stream().map(Column::name).toList();
        if (!all.containsAll(names) || !names.containsAll(logged)) {
            throw new Changed("its columns are " + names + " here and " + all + " in the source");
        }
    }
}
