package io.streamhouse.catalog.engine;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an engine knows of a table before it reads it.
 *
 * @param name as the catalog spells it, without a suffix
 * @param key the names of the primary key's columns; empty if the rows have none
 * @param eventTime the column at which each version begins, if that is not its commit time; in a stream, that of each row
 * @param rows an estimate for planning
 * @param appendOnly whether it is a stream
 * @param latenessMillis how far a stream's event time may be behind that of an earlier row
 */
public record TableDescription(
        long id,
        TableName name,
        List<Column> columns,
        List<String> key,
        @Nullable String eventTime,
        boolean writable,
        long rows,
        boolean appendOnly,
        long latenessMillis,
        boolean keepsHistory) {}
