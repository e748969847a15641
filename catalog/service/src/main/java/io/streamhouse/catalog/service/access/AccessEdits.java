package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.ColumnLink;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableLink;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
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
        List<AccessRecord.OfTable> given = new ArrayList<>(disinherited(edit.before(), after));
        after.access()
                .all(AccessRecord.OfTable.class)
                .forEach(record -> given.addAll(follow(edit, after, changed, record)));
        add(edit, given);
    }

    /** Gives a source's name those of another's policies that it lacks. Without a table, they wait for one. */
    public static void pass(Edit edit, long sourceId, TableName from, TableName to) {
        Image image = edit.before();
        Optional<Table> table = image.tablesOf(sourceId).stream()
                .map(TableRecord::table)
                .filter(each -> each.name().equals(to))
                .findAny();
        add(
                edit,
                policiesOf(image, sourceId).stream()
                        .filter(record -> record.table().name().toString().equalsIgnoreCase(from.toString()))
                        .map(record -> leaving(image, record, to))
                        .flatMap(
                                waiting -> table.map(each -> arriving(waiting, each)).orElse(List.of(waiting)).stream())
                        .toList());
    }

    static boolean exists(Image image, Scope scope) {
        return (scope.sourceId() == 0 || image.sources().containsKey(scope.sourceId()))
                && (scope.tableId() == 0 || image.tables().containsKey(scope.tableId()));
    }

    static List<AccessRecord.OfTable> policiesOf(Image image, long sourceId) {
        return image.access()
                .all(AccessRecord.OfTable.class)
                .filter(each -> each.table().sourceId() == sourceId)
                .toList();
    }

    /** Changes the record, and returns the further ones that it gives rise to. */
    private static List<AccessRecord.OfTable> follow(
            Edit edit, Image after, Set<Long> changed, AccessRecord.OfTable record) {
        TableLink link = record.table();
        SourceRecord source = after.sources().get(link.sourceId());
        Table table = Origins.table(after, link.id()).orElse(null);
        List<AccessRecord.OfTable> given = new ArrayList<>();
        if (source == null || (table == null && source.isNative())) {
            edit.remove(record);
        } else if (table == null) {
            Optional<Table> namesake = namesake(after, changed, link);
            if (namesake.isPresent()) {
                edit.remove(record);
                given.addAll(arriving(leaving(edit.before(), record, link.name()), namesake.get()));
            } else if (changed.contains(link.id())) {
                edit.put(record.on(link.withFormerColumns(formerColumns(edit.before(), link))));
            }
        } else if (changed.contains(link.id())) {
            AccessRecord.OfTable next = record.following(table);
            if (!next.equals(record)) {
                edit.put(next);
            }
            Generation before = generation(edit.before(), link.id());
            Generation now = table.generation();
            if (before == null) {
                given.addAll(arriving(record, table));
            } else if (now != null) {
                given.addAll(Successors.since(before.schema(), !source.isNative() && before.id() != now.id())
                        .of(next, now.schema()));
            }
            // Tools that change a table online rename it away, and give its name to a copy.
            if (!source.isNative() && !table.name().equals(link.name())) {
                AccessRecord.OfTable left = leaving(edit.before(), record, link.name());
                given.addAll(namesake(after, changed, link)
                        .map(copy -> arriving(left, copy))
                        .orElse(List.of(left)));
            }
        }
        return given;
    }

    /** The rows that an object wrote stay when it or an input goes, so what its table inherited becomes the table's own. */
    private static List<AccessRecord.OfTable> disinherited(Image before, Image after) {
        List<AccessRecord.OfTable> own = new ArrayList<>();
        for (ContinuousObject object : before.objects().values()) {
            Table target = Origins.table(after, object.target()).orElse(null);
            Generation generation = target == null ? null : target.generation();
            if (target != null
                    && generation != null
                    && (!after.objects().containsKey(object.id())
                            || Origins.inputs(before, object)
                                    .anyMatch(input -> !after.tables().containsKey(input.id())))) {
                TableSchema schema = generation.schema();
                new Classified(before)
                        .of(target, schema)
                        .forEach((id, names) -> names.forEach(name -> own.add(new AccessRecord.Classification(
                                0,
                                TableLink.to(target),
                                ColumnLink.to(schema.columns().get(schema.indexOf(id))),
                                name))));
            }
        }
        return own;
    }

    /** A copy of the record that waits for a table of that name, in which the same ids mean other columns. */
    static AccessRecord.OfTable leaving(Image image, AccessRecord.OfTable record, TableName name) {
        TableLink link = record.table();
        return record.with(
                0, link.withFormerColumns(formerColumns(image, link)).waitingFor(name), ColumnLink::byNameAlone);
    }

    /** The waiting record on the table, and those for the columns that may be its own under another name. */
    static List<AccessRecord.OfTable> arriving(AccessRecord.OfTable waiting, Table table) {
        AccessRecord.OfTable arrived = waiting.following(table);
        List<String> former = waiting.table().formerColumns();
        Generation generation = table.generation();
        List<AccessRecord.OfTable> all = new ArrayList<>(List.of(arrived));
        if (former != null && generation != null) {
            all.addAll(Successors.byName(former).of(arrived, generation.schema()));
        }
        return all;
    }

    /** Stores those that say something new. A table that is renamed back has its own already, and a log may be read twice. */
    static void add(Edit edit, List<AccessRecord.OfTable> records) {
        if (records.isEmpty()) {
            return;
        }
        Image image = edit.after();
        Set<AccessRecord.OfTable> had = image.access()
                .all(AccessRecord.OfTable.class)
                .map(each -> meaning(image, each))
                .collect(Collectors.toCollection(HashSet::new));
        for (AccessRecord.OfTable record : records) {
            AccessRecord.OfTable meaning = meaning(image, record);
            if (!had.contains(meaning.on(meaning.table().withDoubt(null))) && had.add(meaning)) {
                edit.put(record.with(edit.nextId(), record.table(), UnaryOperator.identity()));
            }
        }
    }

    private static AccessRecord.OfTable meaning(Image image, AccessRecord.OfTable record) {
        TableLink link = record.table();

        return record.with(
                0,
                image.tables().containsKey(link.id()) ? link : link.waitingFor(link.name()),
                ColumnLink::byNameAlone);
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

    private static @Nullable List<String> formerColumns(Image image, TableLink link) {
        Generation generation = generation(image, link.id());
        return generation == null ? link.formerColumns() : Successors.names(generation.schema());
    }

    private static @Nullable Generation generation(Image image, long tableId) {
        return Origins.table(image, tableId).map(Table::generation).orElse(null);
    }
}
