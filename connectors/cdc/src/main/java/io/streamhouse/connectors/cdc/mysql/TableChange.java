package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import io.streamhouse.connectors.cdc.mysql.log.TableMap;
import io.streamhouse.connectors.cdc.mysql.statement.Effect;

/** Something in the binary log that concerns one table. */
sealed interface TableChange {
    /** One past where its transaction starts, which lies after the previous transaction's end and not after its own. */
    long position();

    /** Inserts, updates or deletes. */
    record Rows(long position, TableMap table, LogMessage.Rows rows) implements TableChange {}

    /** The table loses all its rows. */
    record Truncate(long position) implements TableChange {}

    /** Its columns change. */
    record Alter(long position, Effect.Alter statement) implements TableChange {}

    /** The log has passed every statement that the catalog showed when the table was last altered. */
    record Settled(long position) implements TableChange {}

    /**
     * Its rows may have changed in a way that the log does not give.
     *
     * @param routine whether the application's everyday writes do this, so that it is likely to happen again soon
     */
    record Unlogged(long position, String reason, boolean routine) implements TableChange {}
}
