package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.read.TableReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses what the statements on continuous objects have in common. */
final class ObjectParser {
    private static final List<String> KINDS = List.of("MATERIALIZED VIEW", "STREAMING TABLE", "REFLEX", "SINK");

    private final Parser parser;
    private final Cursor cursor;

    ObjectParser(Parser parser, Cursor cursor) {
        this.parser = parser;
        this.cursor = cursor;
    }

    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Command statement() {
        for (String kind : KINDS) {
            if (cursor.accept(("DROP " + kind).split(" ", -1))) {
                cursor.hint("Write DROP " + kind + " [IF EXISTS] name [CASCADE].");
                boolean ifExists = cursor.accept("IF", "EXISTS");
                TableReference name = parser.table();
                return new Command.DropObject(kind.replace(' ', '_'), name, ifExists, parser.cascade());
            }
        }
        return new ViewParser(parser, cursor).statement();
    }
}
