package io.streamhouse.catalog.read;

import io.streamhouse.catalog.table.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a system table at one moment, with values as {@link io.streamhouse.catalog.table.DataType} describes. */
public record SystemTable(List<Column> columns, List<@Nullable Object[]> rows) {}
