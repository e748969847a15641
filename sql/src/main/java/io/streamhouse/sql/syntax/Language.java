package io.streamhouse.sql.syntax;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The language of what a user types.
 *
 * @param head what stands before the text in an SQL statement, or nothing for SQL itself
 */
public record Language(String head) {
    public static final Language SQL = new Language("");
    public static final Language KQL = new Language("KQL");

    /** A table or a metric may be named like one of these words, but then an operator follows. */
    private static final Pattern VERB = Pattern.compile(
            "\\s*+(SUBSCRIBE|EXPLAIN\\s++ANALYZE|EXPLAIN|DESCRIBE)\\s++(?=[\\w(\\['{])", Pattern.CASE_INSENSITIVE);

    private static final Pattern EVERY =
            Pattern.compile("\\sEVERY\\s++('[\\w. ]{1,32}')[\\s;]*+\\z", Pattern.CASE_INSENSITIVE);

    /** The table is written as {@code schema.table} or {@code table}, without quotes. */
    public static Language promql(String table) {
        return new Language("PROMQL ON "
                + Stream.of(table.split("\\.", 2)).map(Dialect.DUCKDB::name).collect(Collectors.joining(".")));
    }

    /** The statement that runs the text, which may start with SUBSCRIBE, EXPLAIN or DESCRIBE. Lines and columns stay. */
    public String statement(String text) {
        if (equals(SQL)) {
            return text;
        }
        Matcher verb = VERB.matcher(text);
        if (!verb.lookingAt()) {
            return quoted(text);
        }
        String query = verb.group().replaceAll("\\S", " ") + text.substring(verb.end());
        Matcher every = EVERY.matcher(query);
        return every.find()
                ? verb.group(1) + " " + quoted(query.substring(0, every.start())) + " EVERY " + every.group(1)
                : verb.group(1) + " " + quoted(query);
    }

    private String quoted(String query) {
        return head + " '" + query.replace("'", "''") + "'";
    }
}
