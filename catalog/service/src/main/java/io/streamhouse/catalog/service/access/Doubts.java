package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.ColumnLink;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.TableLink;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Notice;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Policies for a source's new tables, where it is not known whether those are old ones under new names. */
public final class Doubts {
    private Doubts() {}

    /** As {@link io.streamhouse.catalog.ingest.IngestCatalog#doubtPolicies} says. */
    public static void raise(Edit edit, long sourceId, @Nullable TableName missing) {
        Image image = edit.before();
        List<AccessRecord.OfTable> given = new ArrayList<>();
        for (Table table : newTables(image, sourceId)) {
            for (AccessRecord.OfTable policy : AccessEdits.policiesOf(image, sourceId)) {
                TableLink link = policy.table();
                if (link.id() == table.id() || !image.tables().containsKey(link.id())) {
                    continue;
                }
                AccessRecord.OfTable waiting = AccessEdits.leaving(image, policy, table.name());
                boolean gone = link.name().equals(missing);
                if (gone || hasColumns(table, waiting)) {
                    TableLink.Doubt doubt = new TableLink.Doubt(
                            "The table may be " + (gone ? link.name() : "another") + " under a new name", missing);
                    given.addAll(AccessEdits.arriving(waiting.on(waiting.table().withDoubt(doubt)), table));
                }
            }
        }
        AccessEdits.add(edit, given);
    }

    /** A table that has been in a cut came before the statement that explains, so its doubts stand. */
    public static void clear(Edit edit, long sourceId, TableName explained) {
        Set<Long> ids =
                newTables(edit.before(), sourceId).stream().map(Table::id).collect(Collectors.toSet());
        for (AccessRecord.OfTable policy : AccessEdits.policiesOf(edit.before(), sourceId)) {
            TableLink.Doubt doubt = policy.table().doubt();
            if (doubt != null
                    && doubt.missing() != null
                    && ids.contains(policy.table().id())
                    && doubt.missing().toString().equalsIgnoreCase(explained.toString())) {
                edit.remove(policy);
            }
        }
    }

    /** What an administrator has to decide about the policies, by the ids of their tables. */
    public static Map<Long, List<Notice>> notices(Image image) {
        Map<Long, List<Notice>> found = new HashMap<>();
        image.access()
                .all(AccessRecord.OfTable.class)
                .forEach(policy -> Origins.table(image, policy.table().id())
                        .flatMap(table -> notice(policy, table))
                        .ifPresent(
                                notice -> found.computeIfAbsent(policy.table().id(), id -> new ArrayList<>())
                                        .add(notice)));
        return found;
    }

    private static Optional<Notice> notice(AccessRecord.OfTable policy, Table table) {
        Generation generation = table.generation();
        if (generation == null) {
            return Optional.empty();
        }
        Optional<String> doubt = Optional.ofNullable(policy.table().doubt()).map(TableLink.Doubt::reason);
        Optional<ColumnLink> gone = policy.links().stream()
                .filter(link -> link.in(generation.schema()).isEmpty())
                .findAny();
        if (policy instanceof AccessRecord.RowFilter filter) {
            return doubt.or(() -> gone.map(link -> "There is no column " + link.name()))
                    .map(
                            why -> new Notice(
                                    null,
                                    why + ", so the users of the row filter " + filter.name()
                                            + " cannot read the table. Run DROP ROW FILTER, and create the filter anew if it is needed."));
        }
        AccessRecord.Classification classified = (AccessRecord.Classification) policy;
        return doubt.filter(any -> gone.isEmpty())
                .map(why -> new Notice(
                        classified.column().name(),
                        why + ", so the column is classified as " + classified.name()
                                + ". ALTER TABLE ... CLASSIFY confirms that, and DECLASSIFY takes it back."));
    }

    private static List<Table> newTables(Image image, long sourceId) {
        return image.tablesOf(sourceId).stream()
                .filter(each -> each.liveSinceMicros() == 0)
                .map(TableRecord::table)
                .toList();
    }

    private static boolean hasColumns(Table table, AccessRecord.OfTable waiting) {
        Generation generation = table.generation();
        return generation != null
                && waiting.following(table).links().stream()
                        .allMatch(link -> link.in(generation.schema()).isPresent());
    }
}
