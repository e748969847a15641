package io.streamhouse.connectors.cdc.kafka;

import io.streamhouse.connectors.cdc.kafka.message.Layout;
import io.streamhouse.storage.cut.TableWriter;
import org.jspecify.annotations.Nullable;

/** The table that messages go into. */
interface Target {
    /** Null until there is a table. */
    @Nullable
    Layout layout();

    /** Creates the table, or changes it in place. Its columns keep the order given. */
    void reshape(Layout next);

    void truncate();

    /** Of a table that exists, until it is truncated. */
    TableWriter rows();
}
