package io.streamhouse.connectors.flink.parquet;

import io.streamhouse.catalog.table.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/** Goes through one column of one row group, a row at a time. */
final class ColumnCursor {
    private final Leaf leaf;
    private final ColumnReader reader;
    private final UnaryOperator<Object> loader;
    private final int presentLevel;

    ColumnCursor(Leaf leaf, DataType type, Pages pages) {
        this.leaf = leaf;
        this.reader = new ColumnReaderImpl(leaf.descriptor(), pages, new PrimitiveConverter() {}, null);
        this.loader = StoredForms.loader(type, leaf.physical());
        this.presentLevel = leaf.descriptor().getMaxDefinitionLevel();
    }

    @Nullable
    Object next() {
        if (leaf.descriptor().getMaxRepetitionLevel() == 0) {
            return value();
        }
        int level = reader.getCurrentDefinitionLevel();
        if (level <= leaf.emptyLevel()) {
            reader.consume();
            return level == leaf.emptyLevel() ? List.of() : null;
        }
        List<@Nullable Object> elements = new ArrayList<>();
        do {
            elements.add(value());
        } while (reader.getCurrentRepetitionLevel() > 0);
        return elements;
    }

    void skip() {
        do {
            if (reader.getCurrentDefinitionLevel() == presentLevel) {
                reader.skip();
            }
            reader.consume();
        } while (reader.getCurrentRepetitionLevel() > 0);
    }

    private @Nullable Object value() {
        Object value = reader.getCurrentDefinitionLevel() == presentLevel ? loader.apply(stored()) : null;
        reader.consume();
        return value;
    }

    private Object stored() {
        return switch (leaf.physical()) {
            case BOOLEAN -> reader.getBoolean();
            case INT32 -> reader.getInteger();
            case INT64 -> reader.getLong();
            case FLOAT -> reader.getFloat();
            case DOUBLE -> reader.getDouble();
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> reader.getBinary().getBytes();
        };
    }
}
