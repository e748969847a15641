package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Token.Kind;
import java.time.Duration;

/** What follows {@code SUBSCRIBE}. */
final class SubscribeParser {
    private static final Duration USUAL = Duration.ofSeconds(1);
    private static final Duration SHORTEST = Duration.ofMillis(50);

    private SubscribeParser() {}

    static Statement parse(Cursor cursor, Fragments fragments) {
        cursor.hint("Write SUBSCRIBE SELECT ... [EVERY '1s'].");
        Statement foreign = LanguageParser.query(cursor, fragments);
        if (foreign == null && Parser.QUERY_STARTS.stream().noneMatch(cursor::sees)) {
            throw cursor.expected("a query");
        }
        // No query has a literal straight after a name, so a column may still be called "every".
        Statement query = foreign != null
                ? foreign
                : cursor.query(() -> cursor.sees("EVERY")
                        && (cursor.peek(1).kind() == Kind.STRING
                                || cursor.peek(1).kind() == Kind.NUMBER));
        Duration every = cursor.accept("EVERY") ? Durations.parse("EVERY", cursor.string("a duration")) : USUAL;
        if (every.compareTo(SHORTEST) < 0) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "EVERY '" + Durations.format(every) + "' is too short",
                    "Give " + Durations.format(SHORTEST) + " or more.");
        }
        return new Statement.Subscribe(query, every);
    }
}
