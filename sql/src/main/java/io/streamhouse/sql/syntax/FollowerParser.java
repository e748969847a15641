package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.read.TableReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses {@code CREATE REFLEX} and {@code CREATE SINK}. */
record FollowerParser(Parser parser, Cursor cursor, Fragments fragments) {
    /** The statement that comes next, or null with nothing taken if it is of another kind. */
    @Nullable
    Command statement() {
        if (cursor.accept("CREATE", "REFLEX")) {
            return reflex();
        }
        return cursor.accept("CREATE", "SINK") ? sink() : null;
    }

    private Command reflex() {
        cursor.hint("Write CREATE REFLEX name ON table [PARTITION BY columns] WHEN condition [BECOMES TRUE | FOR '1m']"
                + " | WHEN ABSENT FOR '30s' THEN INSERT INTO table | THEN WEBHOOK 'url' [SUPPRESS FOR '5m'].");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        String name = cursor.foldedName("a reflex's name");
        cursor.expect("ON");
        TableReference table = parser.table();
        List<String> partition = cursor.accept("PARTITION", "BY") ? partition() : List.of();
        cursor.expect("WHEN");
        Statement.Query condition = cursor.sees("ABSENT", "FOR") ? null : condition();
        Duration lasting = null;
        if (cursor.accept("ABSENT", "FOR") || cursor.accept("FOR")) {
            lasting = duration("FOR");
        } else if (cursor.accept("BECOMES", "TRUE")) {
            lasting = Duration.ZERO;
        }
        cursor.expect("THEN");
        TableReference target = cursor.accept("INSERT", "INTO") ? parser.table() : null;
        if (target == null && !cursor.accept("WEBHOOK")) {
            throw cursor.expected("INSERT INTO or WEBHOOK");
        }
        String webhook = target == null ? cursor.string("a URL") : null;
        Duration suppression = cursor.accept("SUPPRESS", "FOR") ? duration("SUPPRESS FOR") : Duration.ZERO;
        return new Command.CreateReflex(
                name,
                ifNotExists,
                new ReflexClauses(table, partition, condition, lasting, target, webhook, suppression));
    }

    private List<String> partition() {
        List<String> names = new ArrayList<>();
        if (cursor.sees("(")) {
            parser.list(() -> names.add(cursor.name("a column")));
            return names;
        }
        do {
            names.add(cursor.name("a column"));
        } while (cursor.accept(","));
        return names;
    }

    private Statement.Query condition() {
        int start = cursor.peek().start();
        int[] openCases = {0};
        String text = fragments.text("a condition", () -> {
            boolean ends =
                    openCases[0] <= 0 && (cursor.sees("THEN") || cursor.sees("FOR") || cursor.sees("BECOMES", "TRUE"));
            openCases[0] += cursor.sees("CASE") ? 1 : cursor.sees("END") ? -1 : 0;
            return ends;
        });
        return cursor.part("", start, start + text.length());
    }

    private Duration duration(String clause) {
        return Durations.parse(clause, cursor.string("a duration"));
    }

    private Command sink() {
        cursor.hint(
                "Write CREATE SINK name FROM table INTO KAFKA 'kafka://host:9092/topic' [WITH (option = 'value', ...)].");
        boolean ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
        String name = cursor.foldedName("a sink's name");
        cursor.expect("FROM");
        TableReference table = parser.table();
        cursor.expect("INTO");
        cursor.expect("KAFKA");
        String url = cursor.string("a URL");
        return new Command.CreateSink(
                name, ifNotExists, table, url, cursor.accept("WITH") ? parser.options() : Map.of());
    }
}
