package io.streamhouse.catalog.service.access;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.ColumnLink;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableLink;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps grants and policies on their tables, in the same edit that changes those. */
public final class AccessEdits {
    private AccessEdits() {}

    public static void follow(Edit edit) {
        Set<Long> changed = edit.changedTables();
        Image after = edit.after();
        if (changed.isEmpty()
                && after.sources().size() == edit.before().sources().size()
                && after.objects().size() == edit.before().objects().size()) {
            return;
        }
        after.access()
                .all(AccessRecord.Derivation.class)
                .filter(each -> !after.objects().containsKey(each.objectId()))
                .forEach(edit::remove);
        after.access()
                .all(AccessRecord.Grant.class)
                .filter(grant -> !exists(after, grant.scope()))
                .forEach(edit::remove);
        after.access().all(AccessRecord.OfTable.class).forEach(record -> follow(edit, after, changed, record));
    }

    /** Gives a source's name those of another's policies that it lacks. Without a table, they wait for one. */
    public static void pass(Edit edit, long sourceId, TableName from, TableName to) {
        Image image = edit.before();
        Optional<Table> table = image.tablesOf(sourceId).stream()
                .map(TableRecord::table)
                .filter(each -> each.name().equals(to))
                .findAny();
        List<AccessRecord.OfTable> records = image.access()
                .all(AccessRecord.OfTable.class)
                .filter(each -> each.table().sourceId() == sourceId)
                .toList();
        Set<AccessRecord.OfTable> had =
                records.stream().map(each -> byNameAlone(each, 0)).collect(Collectors.toCollection(HashSet::new));
        for (AccessRecord.OfTable record : records) {
            if (record.table().name().toString().equalsIgnoreCase(from.toString())) {
                AccessRecord.OfTable waiting = byNameAlone(record, edit.nextId(), to);
                AccessRecord.OfTable passed =
                        table.map(each -> waiting.following(each, null)).orElse(waiting);
                if (had.add(byNameAlone(passed, 0))) {
                    edit.put(passed);
                }
            }
        }
    }

    static boolean exists(Image image, Scope scope) {
        return (scope.sourceId() == 0 || image.sources().containsKey(scope.sourceId()))
                && (scope.tableId() == 0 || image.tables().containsKey(scope.tableId()));
    }

    private static void follow(Edit edit, Image after, Set<Long> changed, AccessRecord.OfTable record) {
        TableLink link = record.table();
        SourceRecord source = after.sources().get(link.sourceId());
        TableRecord table = after.tables().get(link.id());
        if (source == null || (table == null && source.isNative())) {
            edit.remove(record);
        } else if (table == null) {
            namesake(after, changed, link)
                    .ifPresent(
                            next -> adopt(edit, byNameAlone(record, record.id()).following(next, null)));
        } else if (changed.contains(link.id())) {
            AccessRecord.OfTable next =
                    oneColumnEach(edit, table.table(), record.following(table.table(), schemaBefore(edit, link.id())));
            if (!next.equals(record)) {
                edit.put(next);
            }
            // Tools that change a table online rename it away, and give its name to a copy.
            if (!source.isNative() && !next.table().name().equals(link.name())) {
                AccessRecord.OfTable left = byNameAlone(record, edit.nextId());
                edit.put(namesake(after, changed, link)
                        .map(copy -> left.following(copy, null))
                        .orElse(left));
            }
        }
    }

    /** Several columns may take over from a classified one. Each gets a record, since only a name passes to another table. */
    private static AccessRecord.OfTable oneColumnEach(Edit edit, Table table, AccessRecord.OfTable record) {
        Generation generation = table.generation();
        if (generation == null || !(record instanceof AccessRecord.Classification classified)) {
            return record;
        }
        ColumnLink link = classified.column();
        List<Integer> ids = new ArrayList<>(link.ids());
        for (Column column : generation.schema().columns()) {
            if (!column.name().equals(link.name()) && ids.removeAll(List.of(column.id()))) {
                edit.put(new AccessRecord.Classification(
                        edit.nextId(), classified.table(), ColumnLink.to(column), classified.name()));
            }
        }
        return new AccessRecord.Classification(
                classified.id(), classified.table(), new ColumnLink(ids, link.name()), classified.name());
    }

    /** A table that is renamed back has its own already. */
    private static void adopt(Edit edit, AccessRecord.OfTable record) {
        boolean had = edit.before()
                .access()
                .all(AccessRecord.OfTable.class)
                .anyMatch(own -> own.table().id() == record.table().id()
                        && byNameAlone(
                                        own.following(
                                                requireNonNull(edit.after()
                                                                .tables()
                                                                .get(record.table()
                                                                        .id()))
                                                        .table(),
                                                null),
                                        0)
                                .equals(byNameAlone(record, 0)));
        if (had) {
            edit.remove(record);
        } else {
            edit.put(record);
        }
    }

    /** Another table that has the name which the linked one last had. */
    private static Optional<Table> namesake(Image after, Set<Long> changed, TableLink link) {
        return changed.stream()
                .map(after.tables()::get)
                .filter(Objects::nonNull)
                .map(TableRecord::table)
                .filter(table -> table.id() != link.id()
                        && table.sourceId() == link.sourceId()
                        && table.name().equals(link.name()))
                .findAny();
    }

    /** One that waits for a table of that name. */
    private static AccessRecord.OfTable byNameAlone(AccessRecord.OfTable record, long id) {
        return byNameAlone(record, id, record.table().name());
    }

    private static AccessRecord.OfTable byNameAlone(AccessRecord.OfTable record, long id, TableName name) {
        TableLink link = new TableLink(0, record.table().sourceId(), name);
        if (record instanceof AccessRecord.RowFilter filter) {
            Map<String, ColumnLink> columns = new HashMap<>(filter.columns());
            columns.replaceAll((written, column) -> column.byNameAlone());
            return new AccessRecord.RowFilter(id, link, filter.name(), filter.grantee(), filter.condition(), columns);
        }
        AccessRecord.Classification classification = (AccessRecord.Classification) record;
        return new AccessRecord.Classification(id, link, classification.column().byNameAlone(), classification.name());
    }

    private static @Nullable TableSchema schemaBefore(Edit edit, long tableId) {
        TableRecord before = edit.before().tables().get(tableId);
        Generation generation = before == null ? null : before.table().generation();
        return generation == null ? null : generation.schema();
    }
}
