package io.streamhouse.server.objects;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.system.Rows;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** {@code sys.objects} and {@code sys.dependencies}. Neither shows a definition, which may hold a password. */
final class ObjectTables {
    private ObjectTables() {}

    static void register(Catalog catalog) {
        catalog.systemTables()
                .register("objects", principal -> objects(catalog.store().image(), principal));
        catalog.systemTables()
                .register(
                        "dependencies",
                        principal -> dependencies(catalog.store().image(), principal));
    }

    private static List<ContinuousObject> seenBy(Image image, Principal principal) {
        return image.objects().values().stream()
                .filter(object -> object.ready()
                        && List.of(principal.workspace(), ContinuousObject.EVERY_WORKSPACE)
                                .contains(object.workspace()))
                .sorted(Comparator.comparing(ContinuousObject::fullName))
                .toList();
    }

    private static SystemTable objects(Image image, Principal principal) {
        Rows rows = new Rows("schema_name, name, kind, owner");
        seenBy(image, principal)
                .forEach(object ->
                        rows.add(object.schema(), object.name(), object.kind().words(), object.owner()));
        return rows.build();
    }

    private static SystemTable dependencies(Image image, Principal principal) {
        Rows rows = new Rows("name, kind, needs, needs_kind");
        for (ContinuousObject object : seenBy(image, principal)) {
            Stream.concat(object.reads().stream(), Stream.of(object.target()))
                    .filter(id -> id != 0 && object.needs(id))
                    .distinct()
                    .sorted()
                    .forEach(id -> addNeed(rows, image, object, id));
        }
        return rows.build();
    }

    private static void addNeed(Rows rows, Image image, ContinuousObject object, long id) {
        ContinuousObject other = image.keeper(id).orElse(image.objects().get(id));
        TableRecord table = image.tables().get(id);
        String name = table != null ? table.table().name().toString() : other != null ? other.fullName() : null;
        String kind = other != null ? other.kind().words() : table != null ? "table" : "dropped";
        rows.add(object.fullName(), object.kind().words(), name, kind);
    }
}
