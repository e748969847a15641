package io.streamhouse.catalog.service;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of continuous objects. Names match in any letter case. */
public final class ObjectRules {
    /** Each job takes one of the cluster's slots, and some memory. */
    public static final int MOST_JOBS = 48;

    private final CatalogStore store;

    ObjectRules(CatalogStore store) {
        this.store = store;
    }

    /** Completes an edit: an object goes with the table that it keeps. */
    static void follow(Edit edit) {
        for (long tableId : edit.changedTables()) {
            edit.before()
                    .keeper(tableId)
                    .filter(any -> !edit.after().tables().containsKey(tableId))
                    .ifPresent(object -> edit.removeObject(object.id()));
        }
    }

    /** The oldest first. */
    public List<ContinuousObject> all(String workspace, Kind kind) {
        return all(store.image(), workspace, kind)
                .filter(ContinuousObject::ready)
                .sorted(Comparator.comparingLong(ContinuousObject::id))
                .toList();
    }

    public Optional<ContinuousObject> find(String workspace, Kind kind, @Nullable String schema, String name) {
        return find(store.image(), workspace, kind, schema, name).filter(ContinuousObject::ready);
    }

    private static Stream<ContinuousObject> all(Image image, String workspace, Kind kind) {
        return image.objects().values().stream()
                .filter(object -> object.kind() == kind && object.workspace().equals(workspace));
    }

    private static Optional<ContinuousObject> find(
            Image image, String workspace, Kind kind, @Nullable String schema, String name) {
        return all(image, workspace, kind)
                .filter(object -> object.name().equalsIgnoreCase(name)
                        && (schema == null ? object.schema() == null : schema.equalsIgnoreCase(object.schema())))
                .findAny();
    }

    /** One that keeps its target is not ready until it is {@linkplain #finish finished}. */
    public ContinuousObject create(Principal principal, Draft draft) {
        return create(principal, draft, false);
    }

    /** With {@code replace} it takes the place of one of its name that keeps no table, unless something needs that. */
    public ContinuousObject create(Principal principal, Draft draft, boolean replace) {
        String workspace = draft.everyWorkspace() ? ContinuousObject.EVERY_WORKSPACE : principal.workspace();
        return store.decide(edit -> {
            Image image = edit.before();
            find(image, workspace, draft.kind(), draft.schema(), draft.name()).ifPresent(taken -> {
                if (!replace || taken.kind().keepsTarget() || draft.reads().contains(taken.id())) {
                    throw new StreamhouseException(
                            ErrorCode.ALREADY_EXISTS,
                            "There is already a " + taken,
                            "Choose another name, or drop it first.");
                }
                Dependencies.requireUnread(image, taken.id(), "The " + taken + " cannot be replaced");
                edit.removeObject(taken.id());
            });
            requireRoom(image, draft.kind());
            boolean whole = Stream.concat(
                            draft.reads().stream(), Stream.of(draft.target()).filter(id -> id != 0))
                    .allMatch(id ->
                            image.tables().containsKey(id) || image.objects().containsKey(id));
            if (!whole) {
                throw overtaken(draft);
            }
            ContinuousObject object = new ContinuousObject(
                    edit.nextId(),
                    workspace,
                    principal.name(),
                    draft.kind(),
                    draft.schema(),
                    draft.name(),
                    draft.format(),
                    Json.write(draft.definition()),
                    draft.reads(),
                    draft.target(),
                    !draft.kind().keepsTarget());
            edit.put(object);
            return object;
        });
    }

    private static void requireRoom(Image image, Kind kind) {
        long jobs = image.objects().values().stream()
                .filter(object -> object.kind() != Kind.FUNCTION)
                .count();
        if (kind != Kind.FUNCTION && jobs >= MOST_JOBS) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "A server runs up to " + MOST_JOBS
                            + " views, derived streams, streaming tables, reflexes and sinks",
                    "Drop one first. sys.jobs lists them.");
        }
    }

    /** Gives an object the table that has been made for it. */
    public ContinuousObject finish(ContinuousObject object) {
        return store.decide(edit -> {
            Table table = tableMadeFor(edit.before(), object)
                    .filter(any -> edit.before().objects().containsKey(object.id()))
                    .orElseThrow(() -> overtaken(object));
            ContinuousObject ready = object.keeping(table.id());
            edit.put(ready);
            return ready;
        });
    }

    /** The name is held from before the object is stored, so a younger table that has it was made for the object. */
    public static Optional<Table> tableMadeFor(Image image, ContinuousObject object) {
        return image.tablesIn(object.workspace())
                .filter(table -> table.id() > object.id()
                        && table.name().schema().equalsIgnoreCase(object.schema())
                        && table.name().table().equalsIgnoreCase(object.name()))
                .findAny();
    }

    /** Removes the objects whose creation a crash cut short, and their tables. No native table may have a writer yet. */
    public void dropUnfinished() {
        store.update(edit -> edit.before().objects().values().stream()
                .filter(object -> !object.ready())
                .forEach(object -> {
                    tableMadeFor(edit.before(), object).ifPresent(edit::remove);
                    edit.removeObject(object.id());
                }));
    }

    /** Removes one that keeps no table, if it is still there. */
    public void drop(ContinuousObject object) {
        store.update(edit -> {
            Dependencies.requireUnused(edit.before(), Set.of(object.id()), "The " + object);
            edit.removeObject(object.id());
        });
    }

    /** Refuses to let anyone but its job change a table that a job keeps. */
    public void requireWritable(Principal principal, Table table) {
        store.image()
                .keeper(table.id())
                .filter(keeper -> keeper.id() != principal.job())
                .ifPresent(keeper -> {
                    throw new StreamhouseException(
                            ErrorCode.TABLE_READ_ONLY,
                            table.name() + " is a " + keeper.kind().words() + ", which only its job changes",
                            "Change what it reads, or drop it and create it anew.");
                });
    }

    private static StreamhouseException overtaken(Object what) {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_FOUND,
                "Something that the " + what + " needs has just been dropped",
                "Nothing was created.");
    }
}
