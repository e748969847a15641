package io.streamhouse.sql.continuous;

import io.streamhouse.sql.syntax.Dialect;
import io.streamhouse.sql.syntax.Token;
import io.streamhouse.sql.syntax.Tokens;
import io.streamhouse.sql.syntax.Tokens.Span;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** Small changes to a query in Flink's dialect. */
public final class FlinkText {
    private FlinkText() {}

    /** Names in double quotes, as interactive queries have them, get Flink's backticks. */
    public static String withBackticks(String query) {
        Tokens tokens = new Tokens(query, Dialect.FLINK);
        Map<Span, String> replacements = new HashMap<>();
        for (int at = 0; at < tokens.size(); at++) {
            if (tokens.get(at).kind() == Token.Kind.QUOTED_NAME) {
                replacements.put(
                        new Span(at, at + 1), Dialect.FLINK.name(tokens.get(at).value()));
            }
        }
        return tokens.replacing(replacements);
    }

    /** Has each {@code table FOR SYSTEM_TIME AS OF event_time} read the table's versions, whose name has that suffix. */
    public static String joiningVersions(String query, String suffix) {
        Tokens tokens = new Tokens(query, Dialect.FLINK);
        Map<Span, String> replacements = new HashMap<>();
        for (int at = 1; at < tokens.size(); at++) {
            int time = at + 4;
            int end = tokens.is(time + 1, ".") ? time + 3 : time + 1;
            String table = tokens.get(at - 1).value();
            boolean byColumn = tokens.is(at, "FOR", "SYSTEM_TIME", "AS", "OF")
                    && tokens.isName(at - 1)
                    && tokens.isName(end - 1)
                    && !tokens.is(end, "(")
                    && tokens.get(end).kind() != Token.Kind.STRING;
            if (byColumn
                    && !table.contains("$")
                    && !isProcessingTime(tokens, tokens.get(end - 1).value())
                    && (tokens.is(at - 2, ".") || !isCommonTable(tokens, table))) {
                replacements.put(new Span(at - 1, at), Dialect.FLINK.name(table + suffix));
                if (tokens.is(end, "ON") || tokens.is(end, "USING")) {
                    replacements.put(new Span(end, end), "AS " + Dialect.FLINK.name(table) + " ");
                }
            }
        }
        return tokens.replacing(replacements);
    }

    private static boolean isProcessingTime(Tokens tokens, String column) {
        return IntStream.range(0, tokens.size())
                .filter(at -> tokens.is(at, "PROCTIME", "(", ")"))
                .anyMatch(at -> tokens.get(tokens.is(at + 3, "AS") ? at + 4 : at + 3)
                        .value()
                        .equals(column));
    }

    private static boolean isCommonTable(Tokens tokens, String name) {
        return IntStream.range(0, tokens.size())
                .anyMatch(at -> tokens.get(at).value().equals(name) && tokens.is(at + 1, "AS", "("));
    }
}
