package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.read.TableReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the statements that create derived streams and streaming tables. */
record DerivationParser(Parser parser, Cursor cursor, Fragments fragments) {
    private static final String REST =
            " [WITH (option = 'value', ...)] AS SELECT ... [EMIT ON WATERMARK | EMIT ON CHANGE | EMIT EVERY '5s'].";

    /** The statement that comes next, or null with nothing taken. A stream without a query has been taken before. */
    @Nullable
    Command statement() {
        boolean table = cursor.accept("CREATE", "STREAMING", "TABLE");
        if (!table && !cursor.accept("CREATE", "STREAM")) {
            return null;
        }
        cursor.hint(
                table
                        ? "Write CREATE STREAMING TABLE [IF NOT EXISTS] schema.table (PRIMARY KEY (column, ...))" + REST
                        : "Write CREATE STREAM [IF NOT EXISTS] schema.stream" + REST);
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        TableReference name = parser.table();
        List<String> key = new ArrayList<>();
        if (table) {
            List.of("(", "PRIMARY", "KEY").forEach(cursor::expect);
            parser.list(() -> key.add(cursor.name("a column")));
            cursor.accept("NOT", "ENFORCED");
            cursor.expect(")");
        }
        Map<String, String> options = cursor.accept("WITH") ? parser.options() : Map.of();
        cursor.expect("AS");
        String query = fragments.query(
                () -> cursor.sees("EMIT", "ON") || cursor.sees("EMIT", "EVERY") || cursor.sees("EMIT", "CHANGES"));
        return new Command.Derive(name, ifNotExists, List.copyOf(key), options, query, emit());
    }

    private Emit emit() {
        if (!cursor.accept("EMIT")) {
            return new Emit(Emit.Mode.UNSAID, null);
        }
        if (cursor.accept("EVERY")) {
            return new Emit(Emit.Mode.EVERY, Durations.parse("EVERY", cursor.string("a duration")));
        }
        if (cursor.accept("ON", "WATERMARK")) {
            return new Emit(Emit.Mode.ON_WATERMARK, null);
        }
        if (!cursor.accept("ON", "CHANGE")) {
            throw cursor.expected("ON WATERMARK, ON CHANGE or EVERY");
        }
        return new Emit(Emit.Mode.ON_CHANGE, null);
    }
}
