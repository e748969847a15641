package io.streamhouse.catalog.engine;

import io.streamhouse.catalog.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scan as splits, which together give each row once. It is valid for as long as its moment is held.
 *
 * @param columns those asked for, in that order
 * @param rest the rows that are in none of the files, if there may be any
 */
public record ScanPlan(
        List<Column> columns,
        List<FileSplit> files,
        @Nullable RowSplit rest) {}
