package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.Type;

/** A column, under the name that the catalog has for it. Trino knows that name in lower case. */
public record ScanColumn(String name, DataType type) implements ColumnHandle {
    static ScanColumn of(Column column) {
        return new ScanColumn(column.name(), column.type());
    }

    Type trinoType() {
        return Values.trinoType(type);
    }

    ColumnMetadata metadata() {
        return new ColumnMetadata(name, trinoType());
    }

    @Override
    public String toString() {
        return name;
    }
}
