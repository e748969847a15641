package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.access.Grants;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The schemas of native tables. Each is stored as a source, so that it has cuts and answers SYNC like any other. */
public final class SchemaRules {
    private final CatalogStore store;
    private final Vitals vitals;

    SchemaRules(CatalogStore store, Vitals vitals) {
        this.store = store;
        this.vitals = vitals;
    }

    /** The source that has the schema, native or not. */
    public Optional<SourceRecord> owner(Principal principal, String name) {
        return owner(store.image(), principal, name);
    }

    private static Optional<SourceRecord> owner(Image image, Principal principal, String name) {
        return image.source(principal.workspace(), name)
                .or(() -> image.tablesIn(principal.workspace())
                        .filter(table -> table.name().schema().equalsIgnoreCase(name))
                        .map(image::sourceOf)
                        .findAny());
    }

    /** Refuses a name that no schema can have. */
    public static void requireValid(String name) {
        if (!SourceRules.NAME.matcher(name).matches() || SourceRules.RESERVED.contains(name.toLowerCase(Locale.ROOT))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "That cannot be the name of a schema",
                    "Use up to 63 letters, digits and underscores, and not sys, system, temp, memory, information_schema or pg_catalog.");
        }
    }

    public SourceRecord create(Principal principal, String name, boolean ifNotExists) {
        requireValid(name);
        return store.decide(edit -> {
            SourceRecord owner = owner(edit.before(), principal, name).orElse(null);
            if (owner != null && ifNotExists && owner.isNative()) {
                return owner;
            }
            if (owner != null) {
                throw new StreamhouseException(
                        ErrorCode.ALREADY_EXISTS,
                        "There is already a schema " + name
                                + (owner.isNative() ? "" : ", which belongs to source " + owner.name()),
                        "Choose another name.");
            }
            SourceSpec spec = new SourceSpec(name, SourceKind.NATIVE, "", List.of(), "", Map.of());
            SourceRecord schema = new SourceRecord(
                    edit.nextId(), principal.workspace(), spec, "", Map.of(), SourceRecord.Goal.RUNNING, 0, 0);
            edit.put(schema);
            Grants.giveToCreator(edit, principal, Scope.of(schema));
            return schema;
        });
    }

    /** Removes a native schema and, with {@code cascade}, its tables. */
    public void drop(SourceRecord schema, boolean cascade) {
        store.update(edit -> {
            List<TableRecord> tables = edit.before().tablesOf(schema.id());
            if (!tables.isEmpty() && !cascade) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_REQUEST,
                        "The schema " + schema.name() + " still has tables, such as "
                                + tables.get(0).table().name(),
                        "Drop them first, or write DROP SCHEMA " + schema.name() + " CASCADE.");
            }
            List<ContinuousObject> objects =
                    Dependencies.inSchema(edit.before(), schema).toList();
            if (!objects.isEmpty() && !cascade) {
                throw new StreamhouseException(
                        ErrorCode.HAS_DEPENDENTS,
                        "The schema " + schema.name() + " still has the " + objects.get(0),
                        "Drop it first, or write DROP SCHEMA " + schema.name() + " CASCADE.");
            }
            Dependencies.requireUnused(
                    edit.before(), Dependencies.contents(edit.before(), schema), "The schema " + schema.name());
            objects.forEach(object -> edit.removeObject(object.id()));
            tables.forEach(each -> edit.remove(each.table()));
            edit.removeSource(schema.id());
        });
        vitals.forget(schema.id());
    }

    /** Removes native tables whose creation a failure or a crash cut short. */
    public void dropUnfinishedTables(Predicate<Table> which) {
        store.update(edit -> edit.before().tables().values().stream()
                .map(TableRecord::table)
                .filter(which)
                .filter(table -> table.state() == Table.State.COPYING
                        && edit.before().sourceOf(table).isNative())
                .forEach(edit::remove));
    }
}
