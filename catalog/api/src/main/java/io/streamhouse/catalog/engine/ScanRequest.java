package io.streamhouse.catalog.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table that a query needs. Conditions and the limit only save work, and the engine must apply them again:
 * the rows that they rule out may come, also in versions that have been replaced.
 *
 * @param columns by exact name; empty to count rows
 * @param limit has no effect beside conditions
 */
public record ScanRequest(
        Reading reading,
        List<String> columns,
        List<Condition> conditions,
        @Nullable Long limit) {}
