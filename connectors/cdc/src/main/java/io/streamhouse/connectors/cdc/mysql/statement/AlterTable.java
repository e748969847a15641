package io.streamhouse.connectors.cdc.mysql.statement;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the clauses of an {@code ALTER TABLE} for the names of the columns. Their definitions come from the catalog. */
final class AlterTable {
    /** What may follow ADD, DROP, RENAME or ALTER and leave every row as it is. */
    private static final Set<String> INDEXES =
            Set.of("INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "CHECK", "FOREIGN", "CONSTRAINT");
    /** Clauses that change no value. */
    private static final Set<String> OPTIONS = Set.of(
            "ALGORITHM",
            "LOCK",
            "COMMENT",
            "AUTO_INCREMENT",
            "FORCE",
            "ENGINE",
            "ROW_FORMAT",
            "KEY_BLOCK_SIZE",
            "ENABLE",
            "DISABLE",
            "DEFAULT",
            "CHARACTER",
            "CHARSET",
            "COLLATE",
            "STATS_PERSISTENT",
            "STATS_AUTO_RECALC",
            "STATS_SAMPLE_PAGES",
            "REORGANIZE",
            "COALESCE");

    private final Tokens tokens;
    private final LogMessage.Query query;
    private final List<TableName> tables = new ArrayList<>();
    private final List<Effect.Move> moves = new ArrayList<>();
    private final Set<String> added = new HashSet<>();

    private final Set<String> defined = new HashSet<>();
    private final Map<String, String> renamed = new HashMap<>();
    private boolean columns;
    private boolean replaces;

    /** The tokens are past the word TABLE. */
    AlterTable(Tokens tokens, LogMessage.Query query) {
        this.tokens = tokens;
        this.query = query;
    }

    Effect read() {
        tables.add(Effects.name(tokens, query));
        while (tokens.hasNext()) {
            clause();
            rest();
        }
        if (replaces || !query.exact()) {
            return new Effect.Replace(tables, moves);
        }
        return columns ? new Effect.Alter(tables.get(0), added, defined, renamed) : new Effect.Definition();
    }

    private void clause() {
        String verb = tokens.next().keyword();
        String subject = tokens.peek().keyword();
        if (INDEXES.contains(subject) || (verb.equals("ADD") && subject.equals("PARTITION"))) {
            return;
        }
        switch (verb) {
            case "ADD" -> added.add(define(column()));
            case "DROP" -> column();
            case "MODIFY", "ALTER" -> define(column());
            case "CHANGE" -> define(rename());
            case "RENAME" -> {
                if (subject.equals("COLUMN")) {
                    rename();
                } else {
                    tokens.skip("TO", "AS", "=");
                    receiver();
                    replaces = true;
                }
            }
            // Another engine may keep no rows at all.
            case "ENGINE" -> {
                tokens.skip("=");
                replaces |= !tokens.next().text().equalsIgnoreCase("InnoDB");
            }
            default -> replaces |= !OPTIONS.contains(verb);
        }
    }

    /** Reads the name of a table that gets rows of this one. */
    private TableName receiver() {
        TableName name = Effects.name(tokens, query);
        tables.add(name);
        moves.add(new Effect.Move(tables.get(0), name));
        return name;
    }

    /** Returns the new name. */
    private String rename() {
        String old = column();
        tokens.skip("TO");
        String name = column();
        renamed.put(name, old);
        replaces |= added.contains(old);
        return name;
    }

    /** The catalog shows only the last of two definitions. */
    private String define(String column) {
        replaces |= !defined.add(column);
        return column;
    }

    private String column() {
        tokens.skip("COLUMN");
        columns = true;
        if (Stream.of("(", "PRIMARY", "PARTITION").anyMatch(tokens.peek()::is)) {
            replaces = true;
            return "";
        }
        return tokens.next().text().toLowerCase(Locale.ROOT);
    }

    /** Up to the next clause. */
    private void rest() {
        int depth = 0;
        while (tokens.hasNext() && !(depth == 0 && tokens.skip(","))) {
            switch (tokens.next().keyword()) {
                case "(" -> depth++;
                case ")" -> depth--;
                // EXCHANGE PARTITION ... WITH TABLE
                case "TABLE" -> {
                    TableName other = receiver();
                    moves.add(new Effect.Move(other, tables.get(0)));
                }
                // A foreign key that changes rows by itself, a key that turns NULLs into values, or a second option.
                case "CASCADE", "PRIMARY", "ENGINE" -> replaces = true;
                case "DELETE", "UPDATE" -> replaces |= tokens.peek().is("SET");
                default -> {}
            }
        }
    }
}
