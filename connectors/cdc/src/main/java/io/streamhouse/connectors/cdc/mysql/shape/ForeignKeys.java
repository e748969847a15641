package io.streamhouse.connectors.cdc.mysql.shape;

import io.streamhouse.catalog.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A database's foreign keys, and the {@link Cascade}s that they make. */
final class ForeignKeys {
    /**
     * One column of a foreign key.
     *
     * @param parentIndex where the parent has the column that it refers to, or {@link Cascade#ANY_COLUMN}
     */
    record Part(TableName child, int index, TableName parent, int parentIndex, String onDelete, String onUpdate) {}

    /** Something that may happen to a table's rows: they are deleted, or a column is changed. */
    private record Event(TableName table, boolean deletes, int column) {}

    private final Map<TableName, List<Part>> byChild;

    ForeignKeys(List<Part> parts) {
        byChild = parts.stream().collect(Collectors.groupingBy(Part::child));
    }

    List<Cascade> into(TableName table) {
        Set<Event> causes = new HashSet<>();
        addCauses(new Event(table, true, Cascade.ANY_COLUMN), causes);
        addCauses(new Event(table, false, Cascade.ANY_COLUMN), causes);
        return causes.stream().collect(Collectors.groupingBy(Event::table)).entrySet().stream()
                .map(each -> new Cascade(
                        each.getKey(),
                        each.getValue().stream().anyMatch(Event::deletes),
                        each.getValue().stream()
                                .filter(event -> !event.deletes())
                                .map(Event::column)
                                .sorted()
                                .toList()))
                .sorted(Comparator.comparing(cascade -> cascade.parent().toString()))
                .toList();
    }

    private void addCauses(Event effect, Set<Event> causes) {
        for (Part part : byChild.getOrDefault(effect.table(), List.of())) {
            boolean changes =
                    !effect.deletes() && (effect.column() == Cascade.ANY_COLUMN || effect.column() == part.index());
            List<Event> direct = new ArrayList<>();
            if (effect.deletes()
                    ? part.onDelete().equals("CASCADE")
                    : changes && part.onDelete().equals("SET NULL")) {
                direct.add(new Event(part.parent(), true, Cascade.ANY_COLUMN));
            }
            if (changes && (part.onUpdate().equals("CASCADE") || part.onUpdate().equals("SET NULL"))) {
                direct.add(new Event(part.parent(), false, part.parentIndex()));
            }
            for (Event cause : direct) {
                if (causes.add(cause)) {
                    addCauses(cause, causes);
                }
            }
        }
    }
}
