package io.streamhouse.sql.temporal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.sql.syntax.Tokens;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A query's text, and edits to it by token. What is not edited stays as the user wrote it. */
final class Draft {
    private record Edit(int start, int end, String text) {}

    private final String text;
    private final Tokens tokens;
    private final Map<Long, Integer> tokensByByte;
    private final List<Edit> edits = new ArrayList<>();

    Draft(String text) {
        this(text, new Tokens(text), new HashMap<>());
        long bytes = 0;
        int counted = 0;
        for (int index = 0; index < tokens.size(); index++) {
            int start = tokens.get(index).start();
            bytes += text.substring(counted, start).getBytes(UTF_8).length;
            counted = start;
            tokensByByte.put(bytes, index);
        }
    }

    private Draft(String text, Tokens tokens, Map<Long, Integer> tokensByByte) {
        this.text = text;
        this.tokens = tokens;
        this.tokensByByte = tokensByByte;
    }

    /** The same text without the edits. */
    Draft fresh() {
        return new Draft(text, tokens, tokensByByte);
    }

    Tokens tokens() {
        return tokens;
    }

    /** The token at which a part of the syntax tree starts, or -1. DuckDB counts bytes, and gives 0 for what it made up. */
    int tokenOf(JsonNode part) {
        long location = part.path("query_location").asLong();
        return location == 0 ? -1 : tokensByByte.getOrDefault(location, -1);
    }

    void replace(int from, int to, String with) {
        edits.add(new Edit(tokens.get(from).start(), tokens.get(to - 1).end(), with));
    }

    void insertBefore(int token, String words) {
        edits.add(new Edit(tokens.get(token).start(), tokens.get(token).start(), words));
    }

    void insertAfter(int token, String words) {
        edits.add(new Edit(tokens.get(token).end(), tokens.get(token).end(), words));
    }

    /** Insertions at one place keep their order. An edit within what another replaces has no effect. */
    String edited() {
        edits.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end));
        StringBuilder edited = new StringBuilder();
        int copied = 0;
        for (Edit edit : edits) {
            if (edit.start() < copied) {
                continue;
            }
            edited.append(text, copied, edit.start())
                    .append(' ')
                    .append(edit.text())
                    .append(' ');
            copied = edit.end();
        }
        return edited.append(text, copied, text.length()).toString();
    }
}
