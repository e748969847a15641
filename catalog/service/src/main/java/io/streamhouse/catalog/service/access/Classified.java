package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The classifications of columns: their own, and those of all that they are made from. For one thread. */
final class Classified {
    private record Place(long tableId, int columnId) {}

    private final Image image;
    private final Map<Place, Set<String>> own = new HashMap<>();

    Classified(Image image) {
        this.image = image;
        image.access()
                .all(AccessRecord.Classification.class)
                .forEach(each -> each.column()
                        .ids()
                        .forEach(
                                id -> own.computeIfAbsent(new Place(each.table().id(), id), any -> new TreeSet<>())
                                        .add(each.name())));
    }

    /** By column id, for the columns that have any. */
    Map<Integer, Set<String>> of(Table table, TableSchema schema) {
        Map<Integer, Set<String>> found = new TreeMap<>();
        for (Column column : own.isEmpty() ? List.<Column>of() : schema.visibleColumns()) {
            Set<String> names = new TreeSet<>();
            gather(table.id(), column, new HashSet<>(), names);
            if (!names.isEmpty()) {
                found.put(column.id(), names);
            }
        }
        return found;
    }

    Set<String> own(long tableId, int columnId) {
        return own.getOrDefault(new Place(tableId, columnId), Set.of());
    }

    /** Reflexes may write each other's tables, so the walk can come round. */
    private void gather(long tableId, Column column, Set<Place> seen, Set<String> names) {
        if (!seen.add(new Place(tableId, column.id()))) {
            return;
        }
        names.addAll(own(tableId, column.id()));
        image.objects().values().stream()
                .filter(object -> object.target() == tableId)
                .flatMap(object -> Origins.of(image, object, column).stream())
                .forEach(origin -> {
                    names.addAll(own(origin.tableId(), origin.columnId()));
                    Origins.present(image, origin).ifPresent(input -> gather(origin.tableId(), input, seen, names));
                });
    }
}
