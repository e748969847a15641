package io.streamhouse.connectors.cdc.mysql.statement;

import java.util.Locale;
import java.util.stream.Stream;

/** A statement's words, quoted names, strings and signs, without its comments. It reads no further than it is asked to. */
public final class Tokens {
    /**
     * One token.
     *
     * @param quote the character that it was between, or 0
     */
    public record Token(String text, char quote) {
        boolean is(String word) {
            return quote == 0 && text.equalsIgnoreCase(word);
        }

        /** In upper case; empty if it was quoted. */
        String keyword() {
            return quote == 0 ? text.toUpperCase(Locale.ROOT) : "";
        }
    }

    private static final Token END = new Token("", (char) 0);

    private final String sql;
    private final boolean backslashEscapes;
    private int at;
    private boolean inExecutedComment;
    private Token next;

    public Tokens(String sql, boolean backslashEscapes) {
        this.sql = sql;
        this.backslashEscapes = backslashEscapes;
        next = read();
    }

    public boolean hasNext() {
        return !next.equals(END);
    }

    Token peek() {
        return next;
    }

    /** At the end, an empty one. */
    public Token next() {
        Token token = next;
        next = read();
        return token;
    }

    /** Takes the next token if it is one of these words or signs. */
    boolean skip(String... words) {
        boolean found = Stream.of(words).anyMatch(next::is);
        if (found) {
            next();
        }
        return found;
    }

    private Token read() {
        skipBlanks();
        if (at >= sql.length()) {
            return END;
        }
        int start = at++;
        char first = sql.charAt(start);
        if (first == '`' || first == '"' || first == '\'') {
            return quoted(first);
        }
        while (isWordPart(first) && at < sql.length() && isWordPart(sql.charAt(at))) {
            at++;
        }
        return new Token(sql.substring(start, at), (char) 0);
    }

    private static boolean isWordPart(char each) {
        return each >= 0x80 || each == '_' || each == '$' || Character.isLetterOrDigit(each);
    }

    private void skipBlanks() {
        while (at < sql.length()) {
            if (sql.charAt(at) <= ' ') {
                at++;
            } else if (sql.startsWith("/*!", at)) {
                // The server runs what such a comment holds, and logs it without the ! if it did not.
                inExecutedComment = true;
                at += 3;
                while (at < sql.length() && Character.isDigit(sql.charAt(at))) {
                    at++;
                }
            } else if (inExecutedComment && sql.startsWith("*/", at)) {
                inExecutedComment = false;
                at += 2;
            } else if (sql.startsWith("/*", at)) {
                at += 2;
                skipPast("*/");
            } else if (sql.charAt(at) == '#'
                    || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
                skipPast("\n");
            } else {
                return;
            }
        }
    }

    private void skipPast(String end) {
        int found = sql.indexOf(end, at);
        at = found < 0 ? sql.length() : found + end.length();
    }

    private Token quoted(char quote) {
        StringBuilder text = new StringBuilder();
        while (at < sql.length()) {
            char each = sql.charAt(at++);
            boolean more = at < sql.length();
            if (each == '\\' && quote != '`' && backslashEscapes && more) {
                char escaped = sql.charAt(at++);
                int known = "0bnrtZ".indexOf(escaped);
                text.append(known < 0 ? escaped : "\0\b\n\r\t\032".charAt(known));
            } else if (each != quote) {
                text.append(each);
            } else if (more && sql.charAt(at) == quote) {
                text.append(sql.charAt(at++));
            } else {
                break;
            }
        }
        return new Token(text.toString(), quote);
    }
}
