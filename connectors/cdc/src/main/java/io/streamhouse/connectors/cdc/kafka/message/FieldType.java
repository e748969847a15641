package io.streamhouse.connectors.cdc.kafka.message;

import io.streamhouse.catalog.table.DataType;

/** What a schema or a declaration says of a field: the column type that holds it, and how it is spelt. */
public record FieldType(DataType column, Encoding encoding) {
    public static FieldType plain(DataType column) {
        return new FieldType(column, Encoding.PLAIN);
    }

    FieldType list() {
        return new FieldType(new DataType.ListOf(column), Encoding.each(encoding));
    }
}
