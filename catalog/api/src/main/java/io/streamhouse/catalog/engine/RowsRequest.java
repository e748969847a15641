package io.streamhouse.catalog.engine;

import io.streamhouse.catalog.table.DataType;
import java.util.List;

/** Asks for a split's rows, in the types that the engine has planned with. */
public record RowsRequest(RowSplit split, List<DataType> types) {}
