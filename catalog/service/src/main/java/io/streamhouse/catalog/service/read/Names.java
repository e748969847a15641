package io.streamhouse.catalog.service.read;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.access.Guard;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.Tier;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the table that a statement means. */
final class Names {
    /** A table, and the tier that a suffix on its name asked for. */
    record Resolved(Table table, @Nullable Tier suffix) {}

    private Names() {}

    /** A table that the principal may not see is like one that does not exist, except in the audit log. */
    static Resolved resolve(Image image, Guard guard, Rights rights, Session session, TableReference reference) {
        List<Table> visible = rights.tables(image).toList();
        String schema = reference.schema() == null ? session.schema() : reference.schema();
        String name = reference.table();
        // A table may itself be called "orders$warm".
        Optional<Resolved> found = find(visible, schema, name).map(table -> new Resolved(table, null));
        for (Tier tier : Tier.values()) {
            String suffix = "$" + tier.sql();
            int stem = name.length() - suffix.length();
            if (found.isEmpty() && name.regionMatches(true, stem, suffix, 0, suffix.length())) {
                found = find(visible, schema, name.substring(0, stem)).map(table -> new Resolved(table, tier));
            }
        }
        return found.orElseThrow(() -> {
            guard.noteHidden(
                    session.principal(),
                    table -> table.schema().equalsIgnoreCase(schema)
                            && (table.table().equalsIgnoreCase(name)
                                    || Stream.of(Tier.values())
                                            .anyMatch(
                                                    tier -> name.equalsIgnoreCase(table.table() + "$" + tier.sql()))));
            return notFound(visible, schema, name);
        });
    }

    private static Optional<Table> find(List<Table> visible, @Nullable String schema, String name) {
        List<Table> alike = visible.stream()
                .filter(table -> table.name().table().equalsIgnoreCase(name)
                        && table.name().schema().equalsIgnoreCase(schema))
                .toList();
        List<Table> best = narrow(
                narrow(alike, table -> table.name().schema().equals(schema)),
                table -> table.name().table().equals(name));
        if (best.size() > 1) {
            throw new StreamhouseException(
                    ErrorCode.AMBIGUOUS_NAME,
                    schema + "." + name + " could be "
                            + best.stream()
                                    .map(table -> table.name().toString())
                                    .sorted()
                                    .collect(Collectors.joining(" or ")),
                    "Write the name in its exact letter case.");
        }
        return best.stream().findAny();
    }

    private static List<Table> narrow(List<Table> tables, Predicate<Table> exact) {
        return tables.stream().anyMatch(exact) ? tables.stream().filter(exact).toList() : tables;
    }

    private static StreamhouseException notFound(List<Table> visible, @Nullable String schema, String name) {
        String asked = new TableReference(schema, name).toString();
        String hint = visible.stream()
                .filter(table -> table.name().table().equalsIgnoreCase(name))
                .map(table -> "Did you mean " + table.name() + "?")
                .min(Comparator.naturalOrder())
                .orElseGet(() -> Spelling.suggest(
                        asked,
                        visible.stream().map(table -> table.name().toString()).toList(),
                        "SHOW TABLES lists those that there are. Write schema.table, or SET schema first."));
        return new StreamhouseException(ErrorCode.TABLE_NOT_FOUND, "There is no table " + asked, hint);
    }
}
