package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Origin;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import java.util.Comparator;

/** {@code sys.lineage}: a row without columns for each thing that feeds another, and a row for each pair of their columns. */
final class LineageTable {
    private final Rights rights;
    private final Image image;
    private final Rows rows = new Rows("from_kind, from_name, from_column, to_kind, to_name, to_column, via");

    private LineageTable(Rights rights) {
        this.rights = rights;
        image = rights.image();
    }

    static SystemTable read(Rights rights) {
        LineageTable lineage = new LineageTable(rights);
        rights.tables().sorted(SystemTables.BY_NAME).forEach(lineage::addSource);
        rights.image().objects().values().stream()
                .filter(object ->
                        object.ready() && object.kind() != ContinuousObject.Kind.FUNCTION && rights.sees(object))
                .sorted(Comparator.comparingLong(ContinuousObject::id))
                .forEach(lineage::addObject);
        return lineage.rows.build();
    }

    private void addSource(Table table) {
        SourceRecord source = image.sourceOf(table);
        if (!source.isNative()) {
            String name = table.name().toString();
            rows.add("source", source.name(), null, "table", name, null, null);
            Origins.columns(table)
                    .forEach(column ->
                            rows.add("source", source.name(), column.name(), "table", name, column.name(), null));
        }
    }

    private void addObject(ContinuousObject object) {
        Table target =
                Origins.table(image, object.target()).filter(rights::sees).orElse(null);
        String kind = target == null ? object.kind().words() : kind(target);
        String name = target == null ? object.fullName() : target.name().toString();
        Origins.inputs(image, object)
                .filter(rights::sees)
                .forEach(input ->
                        rows.add(kind(input), input.name().toString(), null, kind, name, null, object.toString()));
        if (target != null) {
            for (Column column : Origins.columns(target)) {
                Origins.of(image, object, column).forEach(origin -> add(origin, kind, name, column.name(), object));
            }
        } else if (object.kind() == ContinuousObject.Kind.SINK) {
            Origins.everything(image, object).forEach(origin -> add(origin, kind, name, origin.name(), object));
        }
    }

    private void add(Origin origin, String kind, String name, String column, ContinuousObject via) {
        Origins.table(image, origin.tableId())
                .filter(rights::sees)
                .ifPresent(input -> rows.add(
                        kind(input),
                        input.name().toString(),
                        Origins.present(image, origin).map(Column::name).orElse(origin.name()),
                        kind,
                        name,
                        column,
                        via.toString()));
    }

    private String kind(Table table) {
        Generation generation = table.generation();
        return image.keeper(table.id())
                .map(keeper -> keeper.kind().words())
                .orElse(generation != null && generation.schema().isStream() ? "stream" : "table");
    }
}
