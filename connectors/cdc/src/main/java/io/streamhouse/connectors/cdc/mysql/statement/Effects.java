package io.streamhouse.connectors.cdc.mysql.statement;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.mysql.log.LogMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds a logged statement's {@link Effect}. The server has accepted the statement, so it need not be checked; and what
 * is not understood counts as the worst that it could be.
 */
public final class Effects {
    private static final Set<String> WRITING =
            Set.of("INSERT", "UPDATE", "DELETE", "REPLACE", "LOAD", "SELECT", "DO", "CALL", "WITH", "(");
    private static final Pattern XA =
            Pattern.compile("XA (START|COMMIT|ROLLBACK) (X'\\p{XDigit}*',X'\\p{XDigit}*',\\d+)");

    private final LogMessage.Query query;
    private final String database;
    private final Tokens tokens;

    private Effects(LogMessage.Query query, String database) {
        this.query = query;
        this.database = database;
        tokens = new Tokens(query.sql(), query.backslashEscapes());
    }

    /** The database is the one that is replicated. */
    public static Effect of(LogMessage.Query query, String database) {
        Effects statement = new Effects(query, database);
        Effect effect = statement.read();
        List<TableName> tables = effect instanceof Effect.Truncate truncate
                ? List.of(truncate.table())
                : effect instanceof Effect.Replace replace ? replace.tables() : List.of();
        return tables.toString().indexOf('\uFFFD') < 0
                ? effect
                : new Effect.ReplaceAll("a statement names a table in a character set other than UTF-8");
    }

    private Effect read() {
        String first = tokens.next().keyword();
        if (WRITING.contains(first)) {
            return mentionsDatabase()
                    ? new Effect.ReplaceAll(
                            "a session whose binlog_format is not ROW logged a statement in place of its rows")
                    : new Effect.None();
        }
        return switch (first) {
            case "SAVEPOINT" -> new Effect.None();
            case "ROLLBACK" -> new Effect.Rollback();
            case "XA" -> xa();
            case "TRUNCATE" -> {
                tokens.skip("TABLE");
                yield new Effect.Truncate(name(tokens, query));
            }
            case "ALTER" -> tokens.skip("TABLE") ? new AlterTable(tokens, query).read() : new Effect.Definition();
            case "RENAME" -> tokens.skip("TABLE", "TABLES") ? names() : new Effect.Definition();
            case "DROP" -> drop();
            default -> new Effect.Definition();
        };
    }

    private boolean mentionsDatabase() {
        boolean found = query.database().equalsIgnoreCase(database);
        while (!found && tokens.hasNext()) {
            found = tokens.next().text().equalsIgnoreCase(database)
                    && tokens.peek().is(".");
        }
        return found;
    }

    private Effect xa() {
        Matcher parts = XA.matcher(query.sql());
        if (!parts.lookingAt()) {
            return new Effect.None();
        }
        return parts.group(1).equals("START")
                ? new Effect.XaStart(parts.group(2))
                : new Effect.XaEnd(parts.group(2), parts.group(1).equals("COMMIT"));
    }

    private Effect drop() {
        boolean tables = tokens.skip("TABLE", "TABLES");
        if (!tables && !tokens.skip("DATABASE", "SCHEMA")) {
            return new Effect.Definition();
        }
        if (tokens.skip("IF")) {
            tokens.skip("EXISTS");
        }
        if (tables) {
            return names();
        }
        return tokens.next().text().equalsIgnoreCase(database) || !query.exact()
                ? new Effect.ReplaceAll("its database was dropped")
                : new Effect.Definition();
    }

    private Effect names() {
        List<TableName> names = new ArrayList<>();
        List<Effect.Move> moves = new ArrayList<>();
        do {
            TableName name = name(tokens, query);
            names.add(name);
            if (tokens.skip("TO")) {
                TableName next = name(tokens, query);
                names.add(next);
                moves.add(new Effect.Move(name, next));
            }
        } while (tokens.skip(","));
        return new Effect.Replace(names, moves, moves.isEmpty());
    }

    static TableName name(Tokens tokens, LogMessage.Query query) {
        String first = tokens.next().text();
        return tokens.skip(".") ? new TableName(first, tokens.next().text()) : new TableName(query.database(), first);
    }
}
