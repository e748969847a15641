package io.streamhouse.storage.lake.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.LakeScan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** One generation's columns as Streamhouse, Iceberg and Parquet each see them, and its rows as each holds them. */
final class TableShape {
    private final TableSchema columns;
    private final PartitionSpec spec;
    private final List<String> fileColumns;
    private final Schema fileSchema;
    private final MessageType parquetSchema;
    private final boolean[] binary;
    private final Function<@Nullable Object[], @Nullable Object> partitioner;

    /** For the current schema and spec of the metadata. */
    TableShape(TableSchema columns, TableMetadata metadata) {
        this(columns, metadata.schema(), metadata.spec());
    }

    TableShape(TableSchema columns, Schema schema, PartitionSpec spec) {
        this.columns = columns;
        this.spec = spec;
        this.fileColumns = IcebergSchemas.fileColumns(columns);
        List<Types.NestedField> fields = schema.columns();
        List<Types.NestedField> inFiles = new ArrayList<>();
        for (int index = 0; index < fields.size(); index++) {
            inFiles.add(Types.NestedField.from(fields.get(index))
                    .withName(fileColumns.get(index))
                    .build());
        }
        inFiles.add(Types.NestedField.required(
                LakeScan.COMMIT_TIME_FIELD_ID, LakeScan.COMMIT_TIME_COLUMN, Types.LongType.get()));
        this.fileSchema = new Schema(inFiles);
        this.parquetSchema = ParquetSchemaUtil.convert(fileSchema, "table");
        this.binary = new boolean[inFiles.size()];
        for (int index = 0; index < fields.size(); index++) {
            DataType type = columns.columns().get(index).type();
            binary[index] = (type instanceof DataType.ListOf list ? list.element() : type) == DataType.Primitive.BLOB;
        }
        this.partitioner =
                spec.isPartitioned() ? partitioner(schema, spec.fields().get(0)) : row -> null;
    }

    private static Function<@Nullable Object[], @Nullable Object> partitioner(Schema schema, PartitionField field) {
        Types.NestedField source = schema.findField(field.sourceId());
        int index = schema.columns().indexOf(source);
        @SuppressWarnings("unchecked")
        Function<Object, Object> transform = ((Transform<Object, Object>) field.transform()).bind(source.type());
        return row -> row[index] == null ? null : transform.apply(row[index]);
    }

    TableSchema columns() {
        return columns;
    }

    PartitionSpec spec() {
        return spec;
    }

    List<String> fileColumns() {
        return fileColumns;
    }

    /** Of {@link io.streamhouse.storage.lake.TimedRows}. */
    Schema fileSchema() {
        return fileSchema;
    }

    MessageType parquetSchema() {
        return parquetSchema;
    }

    /** The row's partition value, which is null for every row of a table without partitions. */
    @Nullable
    Object partitionOf(@Nullable Object[] row) {
        return partitioner.apply(row);
    }

    StructLike partitionStruct(@Nullable Object value) {
        GenericRecord struct = GenericRecord.create(spec.partitionType());
        if (spec.isPartitioned()) {
            struct.set(0, value);
        }
        return struct;
    }

    /** A view of the row for Iceberg's writers. */
    StructLike toStruct(@Nullable Object[] row) {
        return new StructLike() {
            @Override
            public int size() {
                return row.length;
            }

            @Override
            public <T> @Nullable T get(int index, Class<T> type) {
                Object value = row[index];
                // Parquet compares and hashes the bytes of a String through a ByteBuffer, but those of a Utf8 as an
                // array.
                return type.cast(
                        value instanceof String text
                                ? new Utf8(text.getBytes(UTF_8))
                                : binary[index] ? swapBinary(value) : value);
            }

            @Override
            public <T> void set(int index, T value) {
                throw new UnsupportedOperationException("a row does not change");
            }
        };
    }

    /** A row from a struct that holds the columns at these indexes; its other columns are null. */
    @Nullable
    Object[] toRow(StructLike struct, List<Integer> indexes) {
        @Nullable Object[] row = new Object[binary.length];
        for (int field = 0; field < indexes.size(); field++) {
            int index = indexes.get(field);
            Object value = struct.get(field, Object.class);
            row[index] = binary[index] ? swapBinary(value) : value;
        }
        return row;
    }

    /** The one type that Iceberg's internal rows hold in another class than ours: turns either into the other. */
    private static @Nullable Object swapBinary(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(TableShape::swapBinary).toList();
        }
        if (value instanceof ByteBuffer buffer) {
            return ByteBuffers.toByteArray(buffer);
        }
        return value == null ? null : ByteBuffer.wrap((byte[]) value);
    }
}
