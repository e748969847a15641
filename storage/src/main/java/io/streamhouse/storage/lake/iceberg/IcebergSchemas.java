package io.streamhouse.storage.lake.iceberg;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.LakeScan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Turns a generation's schema into an Iceberg schema and partition spec. */
final class IcebergSchemas {
    private static final int PREVIOUS_METADATA_FILES = 8;
    private static final int FIRST_PARTITION_FIELD_ID = 1000;

    /** Our own column, and those that DuckDB offers beside a Parquet file's, which a real column would hide. */
    private static final Set<String> VIRTUAL_COLUMNS =
            Set.of("file_row_number", "filename", "file_index", LakeScan.COMMIT_TIME_COLUMN);

    private IcebergSchemas() {}

    /**
     * The table's metadata, made if there is none, with the schema as that of the next snapshot.
     *
     * @param evolvedFrom the base's current schema, if its files stay
     */
    static TableMetadata withSchema(
            @Nullable TableMetadata base,
            String folder,
            LakeLayout layout,
            @Nullable TableSchema evolvedFrom,
            TableSchema schema) {
        TableMetadata.Builder builder = base != null
                ? TableMetadata.buildFrom(base)
                : TableMetadata.buildFromEmpty(layout.deletionVectors() ? 3 : 2)
                        .assignUUID()
                        .setLocation(folder)
                        .setProperties(Map.of(
                                SnapshotSummaries.VERSION_PROPERTY, Integer.toString(SnapshotSummaries.VERSION),
                                TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                                        Integer.toString(PREVIOUS_METADATA_FILES),
                                TableProperties.PARQUET_COMPRESSION, "zstd"));
        Schema next = convert(base, evolvedFrom, schema);
        return builder.setCurrentSchema(next, Math.max(next.highestFieldId(), base == null ? 0 : base.lastColumnId()))
                .setDefaultPartitionSpec(spec(base, next, schema, layout.partitioning()))
                .setDefaultSortOrder(SortOrder.unsorted())
                .setProperties(Map.of(
                        SnapshotSummaries.SCHEMA_PROPERTY_PREFIX + (base == null ? 1 : base.nextSequenceNumber()),
                        Json.write(schema)))
                .build();
    }

    /** Where the files stay, a column keeps its field id. Otherwise it does only if its name, type and nullability stay. */
    private static Schema convert(@Nullable TableMetadata base, @Nullable TableSchema evolvedFrom, TableSchema schema) {
        int lastId = base == null ? 0 : base.lastColumnId();
        List<Types.NestedField> fields = new ArrayList<>();
        for (Column column : schema.columns()) {
            boolean optional = !schema.key().contains(fields.size());
            Types.NestedField old = base == null ? null : former(base.schema(), evolvedFrom, column);
            Type kept = old == null
                    ? null
                    : type(
                            column.type(),
                            old.type().isListType() ? old.type().asListType().elementId() : 0);
            if (old != null
                    && old.isOptional() == optional
                    && (evolvedFrom != null || old.type().equals(kept))) {
                fields.add(Types.NestedField.from(old)
                        .withName(column.name())
                        .ofType(kept)
                        .build());
            } else {
                int id = ++lastId;
                Type type = type(column.type(), column.type() instanceof DataType.ListOf ? ++lastId : 0);
                fields.add(
                        optional
                                ? Types.NestedField.optional(id, column.name(), type)
                                : Types.NestedField.required(id, column.name(), type));
            }
        }
        boolean floatingKey = schema.keyColumns().stream()
                .anyMatch(column ->
                        column.type() == DataType.Primitive.REAL || column.type() == DataType.Primitive.DOUBLE);
        return new Schema(
                fields,
                floatingKey
                        ? Set.of()
                        : schema.key().stream()
                                .map(index -> fields.get(index).fieldId())
                                .collect(Collectors.toSet()));
    }

    private static Types.@Nullable NestedField former(Schema base, @Nullable TableSchema evolvedFrom, Column column) {
        if (evolvedFrom == null) {
            return base.asStruct().field(column.name());
        }
        int index = evolvedFrom.indexOf(column.id());
        return index < 0 ? null : base.columns().get(index);
    }

    private static Type type(DataType type, int elementId) {
        if (type instanceof DataType.ListOf list) {
            return Types.ListType.ofOptional(elementId, type(list.element(), 0));
        }
        if (type instanceof DataType.Decimal decimal) {
            return Types.DecimalType.of(decimal.precision(), decimal.scale());
        }
        return switch ((DataType.Primitive) type) {
            case BOOLEAN -> Types.BooleanType.get();
            case SMALLINT, INTEGER -> Types.IntegerType.get();
            case BIGINT -> Types.LongType.get();
            case REAL -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case VARCHAR -> Types.StringType.get();
            case BLOB -> Types.BinaryType.get();
            case UUID -> Types.UUIDType.get();
            case DATE -> Types.DateType.get();
            case TIME -> Types.TimeType.get();
            case TIMESTAMP -> Types.TimestampType.withoutZone();
            case TIMESTAMPTZ -> Types.TimestampType.withZone();
        };
    }

    private static PartitionSpec spec(
            @Nullable TableMetadata base, Schema schema, TableSchema columns, @Nullable Partitioning partitioning) {
        ObjectNode json = Json.MAPPER.createObjectNode().put("spec-id", 0);
        ArrayNode fields = json.putArray("fields");
        if (partitioning != null && partitioning.fits(columns)) {
            int sourceId = schema.asStruct().field(partitioning.column()).fieldId();
            String transform = partitioning.transform().name().toLowerCase(Locale.ROOT);
            int fieldId = FIRST_PARTITION_FIELD_ID;
            if (base != null) {
                fieldId = base.spec().getFieldsBySourceId(sourceId).stream()
                        .map(PartitionField::fieldId)
                        .findFirst()
                        .orElse(base.lastAssignedPartitionId() + 1);
            }
            // Iceberg refuses a schema with a column named as any partition field, even an earlier generation's.
            String name = partitioning.column() + "_" + transform + "_" + fieldId;
            while (schema.findField(name) != null) {
                name += "_";
            }
            // PartitionSpec's builder would give a field the id that an earlier generation's had.
            fields.addObject()
                    .put("name", name)
                    .put("transform", transform)
                    .put("source-id", sourceId)
                    .put("field-id", fieldId);
        }
        return PartitionSpecParser.fromJson(schema, json.toString());
    }

    /** The columns' names in Parquet files: the user's, where Iceberg would write those, and distinct in any case. */
    static List<String> fileColumns(TableSchema schema) {
        Set<String> taken = new HashSet<>(VIRTUAL_COLUMNS);
        schema.columns().forEach(column -> taken.add(column.name().toLowerCase(Locale.ROOT)));
        List<String> names = new ArrayList<>();
        for (Column column : schema.columns()) {
            String name = AvroSchemaUtil.makeCompatibleName(column.name());
            if (!name.equals(column.name()) || VIRTUAL_COLUMNS.contains(name.toLowerCase(Locale.ROOT))) {
                while (!taken.add(name.toLowerCase(Locale.ROOT))) {
                    name += "_";
                }
            }
            names.add(name);
        }
        return List.copyOf(names);
    }
}
