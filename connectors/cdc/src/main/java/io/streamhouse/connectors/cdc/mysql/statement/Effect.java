package io.streamhouse.connectors.cdc.mysql.statement;

import io.streamhouse.catalog.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a statement in the binary log means for the rows of tables. */
public sealed interface Effect {
    /** It changes neither rows nor definitions. */
    record None() implements Effect {}

    /** It changes no rows, but may change which tables there are, their keys, or who may read them. */
    record Definition() implements Effect {}

    /** The table loses all its rows. */
    record Truncate(TableName table) implements Effect {}

    /**
     * The table's columns change, and no row comes or goes. Column names are in lower case.
     *
     * @param defined those that are added, or given another type or default
     * @param renamed the old names, by the new
     */
    record Alter(TableName table, Set<String> added, Set<String> defined, Map<String, String> renamed)
            implements Effect {}

    /** Each name may have other rows from here on. The moves, in their order, say whose. */
    record Replace(List<TableName> tables, List<Move> moves, boolean dropped) implements Effect {
        public Replace(List<TableName> tables, List<Move> moves) {
            this(tables, moves, false);
        }
    }

    /** Rows that were under one name are under another. */
    record Move(TableName from, TableName to) {}

    /** Any table of the database may have other rows from here on. */
    record ReplaceAll(String reason) implements Effect {}

    /** Changes that the open transaction has logged are taken back. */
    record Rollback() implements Effect {}

    /** An XA transaction's changes follow. They count only once it commits. */
    record XaStart(String id) implements Effect {}

    /** An XA transaction that was prepared earlier ends. */
    record XaEnd(String id, boolean committed) implements Effect {}
}
