package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.service.SourceRules;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.ColumnLink;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableLink;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of classifications, masks and row filters. The caller has checked who asks, and the expressions. */
public final class Policies {
    private final CatalogStore store;

    public Policies(CatalogStore store) {
        this.store = store;
    }

    public void classify(Table table, String columnName, String name) {
        store.update(edit -> {
            Column column = column(edit.before(), table, columnName);
            List<AccessRecord.Classification> had = classifications(edit.before(), table, column)
                    .filter(each -> each.name().equals(name))
                    .toList();
            if (had.isEmpty()) {
                edit.put(new AccessRecord.Classification(
                        edit.nextId(), link(edit.before(), table), ColumnLink.to(column), name));
            }
            had.stream()
                    .filter(each -> each.table().doubt() != null)
                    .forEach(each -> edit.put(each.on(each.table().withDoubt(null))));
        });
    }

    /** Without a name, takes all of the column's own classifications. */
    public void declassify(Table table, String columnName, @Nullable String name) {
        store.update(edit -> {
            Column column = column(edit.before(), table, columnName);
            List<AccessRecord.Classification> found = classifications(edit.before(), table, column)
                    .filter(each -> name == null || each.name().equals(name))
                    .toList();
            if (found.isEmpty()) {
                throw new StreamhouseException(
                        ErrorCode.NOT_FOUND,
                        "The column " + column.name() + " of " + table.name()
                                + " has no such classification of its own",
                        "sys.classifications shows what it has. One that it inherits goes with that of its input.");
            }
            found.forEach(edit::remove);
        });
    }

    /** {@code columns} are the names that the condition uses. */
    public void createFilter(Table table, String name, String grantee, String condition, Set<String> columns) {
        store.update(edit -> {
            Image image = edit.before();
            if (filters(image, table, name).findAny().isPresent()) {
                throw Named.taken("row filter " + name + " on " + table.name());
            }
            Map<String, ColumnLink> links = new HashMap<>();
            columns.forEach(written -> links.put(written, ColumnLink.to(column(image, table, written))));
            edit.put(new AccessRecord.RowFilter(
                    edit.nextId(), link(image, table), name, bound(image, grantee), condition, links));
        });
    }

    /** A table may have got several of one name. Those in doubt go first, and together. */
    public void dropFilter(Table table, String name, boolean ifExists) {
        store.update(edit -> {
            List<AccessRecord.RowFilter> inDoubt = filters(edit.before(), table, name)
                    .filter(each -> each.table().doubt() != null)
                    .toList();
            inDoubt.forEach(edit::remove);
            if (inDoubt.isEmpty()) {
                Named.found(
                                filters(edit.before(), table, name).findAny(),
                                "row filter " + name + " on " + table.name(),
                                "sys.policies",
                                ifExists)
                        .ifPresent(edit::remove);
            }
        });
    }

    public void createMask(String workspace, String name, String classification, String grantee, String expression) {
        store.update(edit -> {
            if (mask(edit.before(), workspace, name).isPresent()) {
                throw Named.taken("mask " + name);
            }
            edit.put(new AccessRecord.Mask(
                    edit.nextId(), workspace, name, classification, bound(edit.before(), grantee), expression));
        });
    }

    public void dropMask(String workspace, String name, boolean ifExists) {
        store.update(edit -> Named.found(mask(edit.before(), workspace, name), "mask " + name, "sys.policies", ifExists)
                .ifPresent(edit::remove));
    }

    /** A policy that would hold for nobody is a mistake. */
    private static long bound(Image image, String name) {
        AccessRecord.Grantee grantee = Named.grantee(image.access(), name);
        if (image.access().identities(grantee.id()).contains(Access.ADMINISTRATOR.id())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "No policy holds for an administrator, as " + grantee.name() + " is",
                    "Name another user or role.");
        }
        return grantee.id();
    }

    private static Stream<AccessRecord.RowFilter> filters(Image image, Table table, String name) {
        return image.access()
                .all(AccessRecord.RowFilter.class)
                .filter(each -> each.table().id() == table.id() && each.name().equalsIgnoreCase(name));
    }

    private static Optional<AccessRecord.Mask> mask(Image image, String workspace, String name) {
        return image.access()
                .all(AccessRecord.Mask.class)
                .filter(each ->
                        each.workspace().equals(workspace) && each.name().equalsIgnoreCase(name))
                .findAny();
    }

    private static Stream<AccessRecord.Classification> classifications(Image image, Table table, Column column) {
        return image.access()
                .all(AccessRecord.Classification.class)
                .filter(each ->
                        each.table().id() == table.id() && each.column().ids().contains(column.id()));
    }

    private static TableLink link(Image image, Table table) {
        return TableLink.to(SourceRules.require(image, table).table());
    }

    private static Column column(Image image, Table table, String name) {
        List<Column> columns = schema(image, table).visibleColumns();
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findAny()
                .orElseThrow(() -> new StreamhouseException(
                        ErrorCode.COLUMN_NOT_FOUND,
                        table.name() + " has no column " + name,
                        Spelling.suggest(
                                name, columns.stream().map(Column::name).toList(), "DESCRIBE lists its columns.")));
    }

    /** The one that a filter's columns are found in. */
    public TableSchema schema(Table table) {
        return schema(store.image(), table);
    }

    private static TableSchema schema(Image image, Table table) {
        Generation generation = SourceRules.require(image, table).table().generation();
        if (generation == null) {
            throw new StreamhouseException(
                    ErrorCode.TABLE_NOT_READY,
                    table.name() + " has not been copied, so its columns are not known",
                    "SYNC on its source waits for that.");
        }
        return generation.schema();
    }
}
