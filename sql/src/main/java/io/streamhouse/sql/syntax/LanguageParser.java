package io.streamhouse.sql.syntax;

import org.jspecify.annotations.Nullable;

/** A query in any language. In all but SQL, its text is a string. */
final class LanguageParser {
    private LanguageParser() {}

    /** Null if no query in another language than SQL starts here. */
    static @Nullable Statement query(Cursor cursor) {
        if (cursor.sees("KQL")
                && cursor.peek(1).kind() != Token.Kind.END
                && !cursor.peek(1).is(".")
                && !cursor.peek(1).is(";")) {
            cursor.take();
            cursor.hint("Write KQL $$ orders | count $$.");
            return new Statement.Kql(cursor.string("a query"));
        }
        return null;
    }
}
