package io.streamhouse.catalog.service.history;

import io.streamhouse.catalog.service.store.SchemaChange;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells what changed between two schemas of a table. A copy may give a column another id, so it is then known by its name. */
final class SchemaChanges {
    static final int MOST_KEPT = 100;

    private SchemaChanges() {}

    /** The latest of the earlier changes and of those from one record of the table to the next. */
    static List<SchemaChange> extend(List<SchemaChange> earlier, TableRecord before, TableRecord after, long micros) {
        Generation from = before.table().generation();
        Generation to = after.table().generation();
        if (from == null
                || to == null
                || before.liveSinceMicros() == 0
                || from.schema().equals(to.schema())) {
            return earlier;
        }
        List<SchemaChange> all = new ArrayList<>(earlier);
        all.addAll(between(from.schema(), to.schema(), from.id() != to.id(), micros));
        return all.subList(Math.max(0, all.size() - MOST_KEPT), all.size());
    }

    static List<SchemaChange> between(TableSchema from, TableSchema to, boolean copied, long micros) {
        List<SchemaChange> changes = new ArrayList<>();
        List<Column> left = new ArrayList<>(from.visibleColumns());
        Map<String, String> newNames = new HashMap<>();
        for (Column column : to.visibleColumns()) {
            Column old = left.stream()
                    .filter(each -> each.id() == column.id()
                            || (copied
                                    && from.indexOf(column.id()) < 0
                                    && to.indexOf(each.id()) < 0
                                    && each.name().equals(column.name())))
                    .findAny()
                    .orElse(null);
            if (old == null) {
                changes.add(new SchemaChange(
                        micros,
                        SchemaChange.Kind.ADDED,
                        column.name(),
                        null,
                        column.type().sql()));
                continue;
            }
            left.remove(old);
            newNames.put(old.name(), column.name());
            if (!old.name().equals(column.name())) {
                changes.add(
                        new SchemaChange(micros, SchemaChange.Kind.RENAMED, column.name(), old.name(), column.name()));
            }
            if (!old.type().equals(column.type())) {
                changes.add(new SchemaChange(
                        micros,
                        SchemaChange.Kind.RETYPED,
                        column.name(),
                        old.type().sql(),
                        column.type().sql()));
            }
        }
        changes.addAll(
                0,
                left.stream()
                        .map(old -> new SchemaChange(
                                micros,
                                SchemaChange.Kind.DROPPED,
                                old.name(),
                                old.type().sql(),
                                null))
                        .toList());
        if (!key(from).stream().map(newNames::get).toList().equals(key(to))) {
            changes.add(new SchemaChange(
                    micros, SchemaChange.Kind.REKEYED, null, String.join(", ", key(from)), String.join(", ", key(to))));
        }
        return changes;
    }

    private static List<String> key(TableSchema schema) {
        return schema.keyless()
                ? List.of()
                : schema.keyColumns().stream().map(Column::name).toList();
    }
}
