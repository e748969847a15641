package io.streamhouse.catalog.write;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableName;
import java.util.List;

/**
 * A table, as it was when the writer planned. It is followed by its id and its columns' ids, so renames do no harm.
 *
 * @param columns those that each row has, in its order. A new row gets the defaults of the others, and a stored one keeps them
 */
public record WriteTarget(long tableId, TableName name, List<Column> columns) {
    public WriteTarget {
        columns = List.copyOf(columns);
    }

    public List<DataType> types() {
        return columns.stream().map(Column::type).toList();
    }
}
