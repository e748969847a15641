package io.streamhouse.catalog.service;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The rules for changing a table's columns or name while its rows stay. */
final class Alterations {
    private Alterations() {}

    /** The ids are used up even if no cut comes to carry them, since rows that are undone later may name them. */
    static TableSchema reserveIds(Edit edit, TableRecord record, TableSchema next) {
        int lastId = record.lastColumnId();
        List<Column> columns = new ArrayList<>();
        for (Column column : next.columns()) {
            columns.add(column.id() == Column.NEW ? column.withId(++lastId) : column);
        }
        if (lastId != record.lastColumnId()) {
            edit.put(record.withLastColumnId(lastId));
        }
        return new TableSchema(columns, next.key(), next.keyless());
    }

    static TableRecord apply(TableRecord record, Alteration alteration) {
        TableSchema from = requireNonNull(record.table().generation()).schema();
        TableSchema to = alteration.schema();
        Optional<String> obstacle = Evolution.obstacle(from, to);
        if (to.highestId() > record.lastColumnId()
                || to.columns().stream()
                        .anyMatch(column -> from.indexOf(column.id()) < 0 && column.id() <= from.highestId())) {
            obstacle = Optional.of("a new column has an id that it was not given");
        }
        if (obstacle.isPresent()) {
            throw new IllegalStateException(record.table().name() + " cannot be altered: " + obstacle.get());
        }
        TableRecord next = record.altered(to, alteration.notices());
        return alteration.memo() == null ? next : next.withMemo(alteration.memo());
    }

    static void rename(Edit edit, SourceRecord source, Map<TableRecord, TableName> names) {
        Set<TableName> taken = edit.before().tablesOf(source.id()).stream()
                .filter(each -> !names.containsKey(each))
                .map(each -> each.table().name())
                .collect(Collectors.toCollection(HashSet::new));
        names.forEach((record, name) -> {
            SourceRules.requireSchemaFree(edit.before(), source.workspace(), source.name(), name.schema());
            if (!taken.add(name)) {
                throw new StreamhouseException(
                        ErrorCode.ALREADY_EXISTS,
                        "There is already a table " + name,
                        "Drop it, or choose another name.");
            }
            edit.put(record.renamed(name));
        });
    }
}
