package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.lake.LakeScan;
import io.streamhouse.storage.row.Key;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.InternalRowPartitionComputer;
import org.apache.paimon.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/** One generation's schema and partitioning as Paimon has them. Immutable. */
final class Shape {
    private static final String SCHEMA_OPTION = "streamhouse.schema";

    /** No column of a table has this id, whatever columns it gains. */
    private static final int DERIVED_FIELD_ID = Column.NEW;

    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private final TableSchema schema;
    private final org.apache.paimon.schema.TableSchema paimon;
    private final Partitioning.@Nullable Transform transform;
    private final int partitionSource;
    /** The key without the partition column, which is what Paimon sorts by. */
    private final List<Integer> sortKey;

    private final InternalRowPartitionComputer partitionNames;

    private Shape(TableSchema schema, org.apache.paimon.schema.TableSchema paimon, @Nullable Partitioning asked) {
        this.schema = schema;
        this.paimon = paimon;
        Partitioning partitioning = paimon.partitionKeys().isEmpty() ? null : requireNonNull(asked);
        this.transform = partitioning == null ? null : partitioning.transform();
        this.partitionSource = partitioning == null ? -1 : indexOf(schema, partitioning);
        this.sortKey = paimon.trimmedPrimaryKeys().stream()
                .map(paimon.fieldNames()::indexOf)
                .toList();
        CoreOptions options = CoreOptions.fromMap(paimon.options());
        this.partitionNames = new InternalRowPartitionComputer(
                options.partitionDefaultName(),
                paimon.logicalPartitionType(),
                paimon.partitionKeys().toArray(String[]::new),
                options.legacyPartitionName());
    }

    static Shape create(long id, TableSchema schema, @Nullable Partitioning partitioning) {
        Set<String> taken = new HashSet<>();
        schema.columns().forEach(column -> taken.add(fold(column.name())));
        List<DataField> fields = new ArrayList<>();
        for (Column column : schema.columns()) {
            String name = isReserved(column.name()) ? freeName(column.name(), taken) : column.name();
            boolean nullable = !schema.key().contains(fields.size());
            fields.add(new DataField(
                    column.id(), name, Values.declared(column.type()).copy(nullable)));
        }
        List<String> key = schema.key().stream().map(i -> fields.get(i).name()).toList();
        List<String> partitionKeys = List.of();
        if (partitioning != null && partitioning.fits(schema)) {
            String name = fields.get(indexOf(schema, partitioning)).name();
            if (partitioning.transform() != Partitioning.Transform.IDENTITY) {
                name = freeName(name + "_" + fold(partitioning.transform().name()), taken);
                fields.add(new DataField(DERIVED_FIELD_ID, name, DataTypes.STRING()));
            }
            // Paimon refuses a partition per row.
            partitionKeys = key.equals(List.of(name)) ? List.of() : List.of(name);
        }
        Map<String, String> options = new TreeMap<>(Map.of(
                "bucket", key.containsAll(partitionKeys) ? "1" : "-1",
                "data-file.thin-mode", "true",
                "deletion-vectors.enabled", "true",
                "file.format", "parquet",
                "num-levels", Integer.toString(Levels.TOP + 1),
                "write-only", "true"));
        options.put(SCHEMA_OPTION, Json.write(schema));
        return new Shape(
                schema,
                new org.apache.paimon.schema.TableSchema(
                        id, fields, RowType.currentHighestFieldId(fields), partitionKeys, key, options, null),
                partitioning);
    }

    /** Reads what {@link #json} wrote. */
    static Shape parse(String json, @Nullable Partitioning partitioning) {
        org.apache.paimon.schema.TableSchema paimon = org.apache.paimon.schema.TableSchema.fromJson(json);
        String ours = requireNonNull(paimon.options().get(SCHEMA_OPTION), "not a schema of ours");
        return new Shape(Json.read(ours, TableSchema.class), paimon, partitioning);
    }

    private static int indexOf(TableSchema schema, Partitioning partitioning) {
        return schema.columns().stream().map(Column::name).toList().indexOf(partitioning.column());
    }

    /** Paimon's own names, ours and DuckDB's row number, in any letter case, since most engines ignore it. */
    private static boolean isReserved(String name) {
        return name.isBlank()
                || fold(name).equals("file_row_number")
                || fold(name).equals(LakeScan.COMMIT_TIME_COLUMN)
                || SpecialFields.isSystemField(name.toUpperCase(Locale.ROOT))
                || SpecialFields.isSystemField(fold(name));
    }

    private static String freeName(String wanted, Set<String> taken) {
        String name = wanted;
        while (isReserved(name) || !taken.add(fold(name))) {
            name = "_" + name;
        }
        return name;
    }

    private static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    String json() {
        return paimon.toString();
    }

    long id() {
        return paimon.id();
    }

    TableSchema schema() {
        return schema;
    }

    /** Whether files lie in the same folders under both. */
    boolean partitionedLike(Shape other) {
        return paimon.partitionKeys().equals(other.paimon.partitionKeys());
    }

    boolean isPartitioned() {
        return transform != null;
    }

    /** The folder, below the table's, in which Paimon looks for the partition's files. */
    String bucketFolder(BinaryRow partition) {
        return PartitionPathUtils.generatePartitionPath(partitionNames.generatePartValues(partition)) + "bucket-0";
    }

    int totalBuckets() {
        return paimon.numBuckets();
    }

    /** The schema's columns, then the partition column if it is a derived one. */
    List<DataField> fields() {
        return paimon.fields();
    }

    List<String> columnNames() {
        return List.copyOf(paimon.fieldNames().subList(0, schema.columns().size()));
    }

    /** As {@link #fields}, with the types of {@link Values#carried}. */
    List<DataField> carriedFields() {
        List<DataField> fields = new ArrayList<>(fields());
        for (int i = 0; i < schema.columns().size(); i++) {
            DataField field = fields.get(i);
            fields.set(
                    i, field.newType(Values.carried(type(i)).copy(field.type().isNullable())));
        }
        return fields;
    }

    DataType type(int column) {
        return schema.columns().get(column).type();
    }

    RowType partitionType() {
        return paimon.logicalPartitionType();
    }

    RowType sortKeyType() {
        return paimon.logicalTrimmedPrimaryKeysType();
    }

    List<Integer> sortKey() {
        return sortKey;
    }

    /** The row's value of Paimon's partition column, which may be NULL, and is if there is no such column. */
    @Nullable
    Object partitionValue(@Nullable Object[] row) {
        Object value = transform == null ? null : row[partitionSource];
        if (transform == null || value == null) {
            return null;
        }
        if (transform == Partitioning.Transform.IDENTITY) {
            return Values.store(type(partitionSource), value);
        }
        long time = ((Number) value).longValue();
        boolean isDate = value instanceof Integer;
        if (Math.abs(time) == (isDate ? Integer.MAX_VALUE : Long.MAX_VALUE)) {
            return BinaryString.fromString(time > 0 ? "infinity" : "-infinity");
        }
        String day = LocalDate.ofEpochDay(isDate ? time : Math.floorDiv(time, MICROS_PER_DAY))
                .toString();
        String dropped = transform == Partitioning.Transform.YEAR ? "-MM-DD" : "-DD";
        return BinaryString.fromString(
                transform == Partitioning.Transform.DAY ? day : day.substring(0, day.length() - dropped.length()));
    }

    BinaryRow partition(@Nullable Object partitionValue) {
        return transform == null ? BinaryRow.EMPTY_ROW : binary(partitionType(), new Object[] {partitionValue});
    }

    /** The row's key as a manifest has it. */
    BinaryRow sortKeyOf(@Nullable Object[] row) {
        return binary(
                sortKeyType(),
                sortKey.stream().map(i -> Values.storeDeclared(type(i), row[i])).toArray());
    }

    /** The reverse of {@link #sortKeyOf}. */
    Key keyOf(BinaryRow partition, BinaryRow stored) {
        @Nullable Object[] row = new Object[schema.columns().size()];
        for (int column : schema.key()) {
            int place = sortKey.indexOf(column);
            row[column] = Values.loadDeclared(type(column), place < 0 ? partition : stored, Math.max(place, 0));
        }
        return Key.of(schema, row);
    }

    private static BinaryRow binary(RowType type, @Nullable Object[] values) {
        return new InternalRowSerializer(type)
                .toBinaryRow(GenericRow.of(values))
                .copy();
    }
}
