package io.streamhouse.server.tables;

import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.storage.hot.HotTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A native table that one statement has to itself.
 *
 * @param stored its hot rows, or null if it has never had any
 */
record Target(
        Table table,
        Map<String, String> options,
        NativeTable definition,
        @Nullable HotTable stored,
        SchemaWriter writer) {}
