package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.read.TableReference;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the statements on materialized views, other than DROP. */
record ViewParser(Parser parser, Cursor cursor) {
    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Command statement() {
        if (cursor.accept("REFRESH")) {
            cursor.hint("Write REFRESH MATERIALIZED VIEW name.");
            cursor.expect("MATERIALIZED");
            cursor.expect("VIEW");
            return new Command.RefreshView(parser.table());
        }
        if (cursor.accept("EXPLAIN", "MATERIALIZED", "VIEW")) {
            cursor.hint("Write EXPLAIN MATERIALIZED VIEW name.");
            return new Command.ExplainView(parser.table());
        }
        boolean explain = cursor.accept("EXPLAIN", "CREATE", "MATERIALIZED");
        return explain || cursor.accept("CREATE", "MATERIALIZED") ? create(explain) : null;
    }

    private Command create(boolean explain) {
        cursor.hint(
                "Write CREATE MATERIALIZED VIEW [IF NOT EXISTS] schema.view [WITH (option = 'value', ...)] AS SELECT ...");
        cursor.expect("VIEW");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        TableReference name = parser.table();
        Map<String, String> options = cursor.accept("WITH") ? parser.options() : Map.of();
        cursor.expect("AS");
        if (Parser.QUERY_STARTS.stream().noneMatch(cursor::sees)) {
            throw cursor.expected("a query");
        }
        return new Command.CreateView(name, ifNotExists, options, cursor.query(), explain);
    }
}
