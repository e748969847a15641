package io.streamhouse.connectors.flink.parquet;

import io.streamhouse.catalog.engine.FileSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * A column of a file. It is a plain value or a list of them, so it has one chunk in each row group.
 *
 * @param index that chunk's place
 * @param field the outermost element, which has the name and the id
 */
record Leaf(int index, SchemaElement field, ColumnDescriptor descriptor) {
    static List<Leaf> all(FileMetaData footer) throws IOException {
        List<Leaf> leaves = new ArrayList<>();
        List<SchemaElement> path = new ArrayList<>();
        for (SchemaElement element : footer.getSchema().subList(1, footer.getSchemaSize())) {
            path.add(element);
            if (element.isSetType()) {
                leaves.add(new Leaf(leaves.size(), path.get(0), describe(path)));
                path.clear();
            } else if (element.getNum_children() != 1) {
                throw new IOException("its column " + path.get(0).getName() + " is a structure");
            }
        }
        return leaves;
    }

    private static ColumnDescriptor describe(List<SchemaElement> path) {
        SchemaElement value = path.get(path.size() - 1);
        PrimitiveType.PrimitiveTypeName physical = value.getType() == org.apache.parquet.format.Type.BYTE_ARRAY
                ? PrimitiveType.PrimitiveTypeName.BINARY
                : PrimitiveType.PrimitiveTypeName.valueOf(value.getType().name());
        return new ColumnDescriptor(
                path.stream().map(SchemaElement::getName).toArray(String[]::new),
                new PrimitiveType(Type.Repetition.OPTIONAL, physical, value.getType_length(), value.getName()),
                count(path, FieldRepetitionType.REPEATED),
                path.size() - count(path, FieldRepetitionType.REQUIRED));
    }

    private static int count(List<SchemaElement> path, FieldRepetitionType repetition) {
        return (int) path.stream()
                .filter(element -> element.getRepetition_type() == repetition)
                .count();
    }

    boolean isAt(FileSplit.Field place) {
        Integer id = place.id();
        return id == null ? field.getName().equals(place.name()) : field.isSetField_id() && field.getField_id() == id;
    }

    /** The definition level of an empty list. */
    int emptyLevel() {
        return field.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1;
    }

    PrimitiveType.PrimitiveTypeName physical() {
        return descriptor.getPrimitiveType().getPrimitiveTypeName();
    }
}
