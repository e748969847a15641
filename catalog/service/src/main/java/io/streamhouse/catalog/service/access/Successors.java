package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.ColumnLink;
import io.streamhouse.catalog.service.store.TableLink;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the columns that may be a policy's own under another name, where only the names before and after are known.
 *
 * @param former the names that the columns had, in their order
 * @param isNew whether a column is not known to have been there
 * @param copied whether the columns were matched by their names, so that one may have taken another's
 */
record Successors(List<String> former, Predicate<Column> isNew, boolean copied) {
    /** For a policy that comes from another table. */
    static Successors byName(List<String> former) {
        return new Successors(former, column -> place(former, column.name()) < 0, true);
    }

    static Successors since(TableSchema before, boolean copied) {
        return new Successors(names(before), column -> before.indexOf(column.id()) < 0, copied);
    }

    static List<String> names(TableSchema schema) {
        return schema.visibleColumns().stream().map(Column::name).toList();
    }

    /** The policy, which has followed the table, once more for each such column. They are in doubt, and have no ids yet. */
    List<AccessRecord.OfTable> of(AccessRecord.OfTable policy, TableSchema schema) {
        List<AccessRecord.OfTable> found = new ArrayList<>();
        for (ColumnLink link : policy.links()) {
            boolean gone = link.in(schema).isEmpty();
            // A filter without its column shows nothing as it is.
            if (place(former, link.name()) < 0 || (gone ? policy instanceof AccessRecord.RowFilter : !copied)) {
                continue;
            }
            for (Column column :
                    gone ? schema.visibleColumns().stream().filter(isNew).toList() : inPlaceOf(link.name(), schema)) {
                TableLink.Doubt doubt = Objects.requireNonNullElse(
                        policy.table().doubt(),
                        new TableLink.Doubt(
                                "The column " + column.name() + " may be " + link.name() + " under a new name", null));
                found.add(policy.with(
                        0, policy.table().withDoubt(doubt), each -> each.equals(link) ? ColumnLink.to(column) : each));
            }
        }
        return found;
    }

    /** A renamed column keeps its place, and one that is added under its old name comes later. */
    private List<Column> inPlaceOf(String name, TableSchema schema) {
        List<String> present = names(schema);
        int own = place(former, name);
        int kept = own - 1;
        while (kept >= 0 && place(present, former.get(kept)) < 0) {
            kept--;
        }
        return schema.visibleColumns().stream()
                .skip(kept < 0 ? 0 : place(present, former.get(kept)) + 1)
                .takeWhile(column -> place(former, column.name()) < 0)
                // Those in between have gone, or have new names themselves.
                .skip(own - kept - 1L)
                .toList();
    }

    private static int place(List<String> names, String name) {
        return IntStream.range(0, names.size())
                .filter(at -> names.get(at).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
