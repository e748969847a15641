package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.read.TableReference;
import org.jspecify.annotations.Nullable;

/** A query in any language. In all but SQL, its text is a string. */
final class LanguageParser {
    private LanguageParser() {}

    /** Null if no query in another language than SQL starts here. */
    static @Nullable Statement query(Cursor cursor, Fragments fragments) {
        if (cursor.sees("KQL")
                && cursor.peek(1).kind() != Token.Kind.END
                && !cursor.peek(1).is(".")
                && !cursor.peek(1).is(";")) {
            cursor.take();
            cursor.hint("Write KQL $$ orders | count $$ [AS OF time].");
            String text = cursor.string("a query");
            return new Statement.Kql(text, cursor.accept("AS", "OF") ? fragments.until("a time", "EVERY") : null);
        }
        if (cursor.accept("PROMQL", "ON")) {
            cursor.hint("Write PROMQL ON schema.table $$ sum(up) $$.");
            String first = cursor.name("a table");
            TableReference table = cursor.accept(".")
                    ? new TableReference(first, cursor.name("a table"))
                    : new TableReference(null, first);
            return new Statement.Promql(table, cursor.string("a query"));
        }
        return null;
    }
}
