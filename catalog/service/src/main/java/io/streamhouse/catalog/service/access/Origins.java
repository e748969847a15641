package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Origin;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which columns each column of a continuous object's output is made from. */
public final class Origins {
    private Origins() {}

    /** By the ids of the target's columns. One that is left out counts as made from all that the object reads. */
    public static void record(CatalogStore store, ContinuousObject object, Map<Integer, Set<Origin>> columns) {
        store.update(edit -> {
            if (edit.before().objects().containsKey(object.id())) {
                edit.put(new AccessRecord.Derivation(edit.nextId(), object.id(), columns));
            }
        });
    }

    static Set<Origin> of(Image image, ContinuousObject object, Column column) {
        return image.access()
                .all(AccessRecord.Derivation.class)
                .filter(each -> each.objectId() == object.id())
                .findAny()
                .map(each -> each.columns().get(column.id()))
                .orElseGet(() -> everything(image, object));
    }

    static Set<Origin> everything(Image image, ContinuousObject object) {
        return inputs(image, object)
                .flatMap(table -> columns(table).stream().map(column -> Origin.of(table.id(), column)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    static Stream<Table> inputs(Image image, ContinuousObject object) {
        return object.reads().stream().sorted().flatMap(id -> table(image, id).stream());
    }

    static Optional<Table> table(Image image, long id) {
        return Optional.ofNullable(image.tables().get(id)).map(TableRecord::table);
    }

    static List<Column> columns(Table table) {
        Generation generation = table.generation();
        return generation == null ? List.of() : generation.schema().visibleColumns();
    }

    /** The origin's column as its table has it now. */
    static Optional<Column> present(Image image, Origin origin) {
        return table(image, origin.tableId())
                .map(Table::generation)
                .flatMap(generation -> origin.in(generation.schema()));
    }
}
