package io.streamhouse.server.objects;

import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Rights;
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
        catalog.systemTables().registerScoped("objects", ObjectTables::objects);
        catalog.systemTables().registerScoped("dependencies", ObjectTables::dependencies);
    }

    private static List<ContinuousObject> seenBy(Rights rights) {
        return rights.image().objects().values().stream()
                .filter(object -> object.ready() && rights.sees(object))
                .sorted(Comparator.comparing(ContinuousObject::fullName))
                .toList();
    }

    private static SystemTable objects(Rights rights) {
        Rows rows = new Rows("schema_name, name, kind, owner");
        seenBy(rights)
                .forEach(object ->
                        rows.add(object.schema(), object.name(), object.kind().words(), object.owner()));
        return rows.build();
    }

    private static SystemTable dependencies(Rights rights) {
        Image image = rights.image();
        Rows rows = new Rows("name, kind, needs, needs_kind");
        for (ContinuousObject object : seenBy(rights)) {
            Stream.concat(object.reads().stream(), Stream.of(object.target()))
                    .filter(id -> id != 0 && object.needs(id) && rights.manages(object))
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
