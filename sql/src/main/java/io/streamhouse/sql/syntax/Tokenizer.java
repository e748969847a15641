package io.streamhouse.sql.syntax;

import io.streamhouse.sql.syntax.Token.Kind;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a script into tokens by PostgreSQL's rules, which DuckDB shares. It accepts any text. */
public final class Tokenizer {
    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final char NO_BREAK_SPACE = 0xA0;
    private static final Pattern DOLLAR_TAG = Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\p{N}_]*+)?\\$");

    private final String text;
    private final boolean backticks;
    private int at;

    public Tokenizer(String text) {
        this(text, Dialect.DUCKDB);
    }

    /** In Flink's dialect, backticks quote a name too. */
    Tokenizer(String text, Dialect dialect) {
        this.text = text;
        backticks = dialect == Dialect.FLINK;
    }

    /** The next token; at the end of the script, {@code END} for ever. */
    public Token next() {
        while (at < text.length()) {
            int start = at;
            if (isSpace(text.charAt(at))) {
                at++;
            } else if (text.startsWith("--", at)) {
                while (at < text.length() && text.charAt(at) != '\n' && text.charAt(at) != '\r') {
                    at++;
                }
            } else if (!text.startsWith("/*", at)) {
                return token();
            } else if (!skipComment()) {
                return unterminated("comment", start);
            }
        }
        return new Token(Kind.END, "", at, at);
    }

    private boolean skipComment() {
        int depth = 0;
        while (at < text.length()) {
            if (text.startsWith("/*", at)) {
                depth++;
                at += 2;
            } else if (text.startsWith("*/", at)) {
                at += 2;
                if (--depth == 0) {
                    return true;
                }
            } else {
                at++;
            }
        }
        return false;
    }

    private Token token() {
        int start = at;
        char first = text.charAt(at++);
        if (first == '\'' || first == '"' || (backticks && first == '`')) {
            return quoted(start, first, false);
        }
        if ((first == 'e' || first == 'E') && text.startsWith("'", at)) {
            at++;
            return quoted(start, '\'', true);
        }
        if (first == '$') {
            Matcher tag = DOLLAR_TAG.matcher(text).region(start, text.length());
            if (tag.lookingAt()) {
                int close = text.indexOf(tag.group(), tag.end());
                if (close < 0) {
                    return unterminated("string", start);
                }
                at = close + tag.group().length();
                return new Token(Kind.STRING, text.substring(tag.end(), close), start, at);
            }
        }
        Kind kind = Kind.SYMBOL;
        if (isLetter(first)) {
            kind = Kind.WORD;
            while (at < text.length()
                    && (isLetter(text.charAt(at)) || isDigit(text.charAt(at)) || text.charAt(at) == '$')) {
                at++;
            }
        } else if (isDigit(first)) {
            kind = Kind.NUMBER;
            while (at < text.length() && (isDigit(text.charAt(at)) || text.charAt(at) == '.')) {
                at++;
            }
        }
        return new Token(kind, text.substring(start, at), start, at);
    }

    private Token quoted(int start, char quote, boolean escapes) {
        StringBuilder value = new StringBuilder();
        while (at < text.length()) {
            char each = text.charAt(at++);
            if (escapes && each == '\\' && at < text.length()) {
                char escaped = text.charAt(at++);
                int control = "bfnrt".indexOf(escaped);
                value.append(control < 0 ? escaped : "\b\f\n\r\t".charAt(control));
            } else if (each != quote) {
                value.append(each);
            } else if (at < text.length() && text.charAt(at) == quote) {
                value.append(quote);
                at++;
            } else {
                return new Token(quote != '\'' ? Kind.QUOTED_NAME : Kind.STRING, value.toString(), start, at);
            }
        }
        return unterminated(quote != '\'' ? "quoted name" : "string", start);
    }

    private Token unterminated(String what, int start) {
        at = text.length();
        return new Token(Kind.UNTERMINATED, what, start, at);
    }

    private static boolean isSpace(char each) {
        return Character.isWhitespace(each) || each == BYTE_ORDER_MARK || each == NO_BREAK_SPACE;
    }

    private static boolean isLetter(char each) {
        return each == '_' || Character.isLetter(each) || (each > 0x7F && !isSpace(each));
    }

    private static boolean isDigit(char each) {
        return each >= '0' && each <= '9';
    }
}
