package io.streamhouse.server.postgres;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the text of a {@code regclass} or {@code regnamespace} as Postgres does: only a name without quotes is folded. */
final class ObjectNames {
    private static final Pattern PART =
            Pattern.compile("\\s*+(?:\"((?:[^\"]++|\"\"){1,200}+)\"|([^\\s.\"][^\\s.]*+))\\s*+(\\.|\\z)");
    private static final int MOST_PARTS = 3;
    private static final String SPELLING =
            "Write it as 'schema.table', with double quotes around a part that has capitals.";

    private ObjectNames() {}

    static List<String> parts(String text) {
        List<String> parts = new ArrayList<>();
        Matcher part = PART.matcher(text);
        while (parts.size() < MOST_PARTS && part.lookingAt()) {
            parts.add(
                    part.group(1) == null
                            ? SqlText.fold(part.group(2))
                            : part.group(1).replace("\"\"", "\""));
            if (part.group(3).isEmpty()) {
                return parts;
            }
            part.region(part.end(), text.length());
        }
        throw new Refusal("42602", "A string is not a valid name", SPELLING);
    }

    /** The oid of a table or of its key's index, as SQL. The catalog's own tables have none, but for {@code pg_class}. */
    static String relation(Catalog catalog, Session session, String text) {
        List<String> parts = parts(text);
        Principal principal = session.principal();
        if (parts.size() == MOST_PARTS && !parts.get(0).equals(principal.workspace())) {
            throw Refusal.unsupported("A name in another database", "Connect to that database.");
        }
        String name = parts.get(parts.size() - 1);
        String schema = parts.size() == 1 ? null : parts.get(parts.size() - 2);
        if (schema == null
                ? PgCatalog.has("pg_catalog." + name)
                : schema.equals("pg_catalog") || PgCatalog.has(schema + "." + name)) {
            return name.equals("pg_class") ? Long.toString(PgCatalog.PG_CLASS) : "NULL";
        }
        // A session without a schema has none to prefer.
        Predicate<String> searched = each -> schema != null
                ? each.equals(schema)
                : session.schema() == null || each.equalsIgnoreCase(session.schema());
        List<Long> found = Inventory.of(catalog.reads(), principal).relations().stream()
                .filter(each -> searched.test(each.schema()))
                .filter(each -> each.name().equals(name)
                        || (!each.key().isEmpty() && each.keyName().equals(name)))
                .map(each -> each.name().equals(name) ? each.oid() : each.oid() + 1)
                .toList();
        if (found.size() > 1) {
            throw new Refusal("42P09", "Several relations have that name", "Write it as 'schema.table'.");
        }
        if (found.size() == 1) {
            return found.get(0).toString();
        }
        if (schema == null && name.startsWith("pg_")) {
            // Clients name catalog tables that only Postgres has.
            return "NULL";
        }
        catalog.guard()
                .noteHidden(
                        principal,
                        table -> searched.test(table.schema()) && table.table().equals(name));
        throw new Refusal("42P01", "There is no relation of that name", SPELLING);
    }
}
