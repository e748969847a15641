package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sql.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** A place among a script's tokens, and the syntax errors that point at it. */
final class Cursor {
    private static final int LONGEST_WORD_SHOWN = 64;

    private final String text;
    private final Tokenizer tokens;
    private final List<Token> ahead = new ArrayList<>();
    private int consumedTo;
    private int countedTo;
    private int line;
    private int column;
    private String hint = "Check the query near that place. Queries are in DuckDB's dialect of SQL.";

    /** The text starts at that line and column of what the user wrote. */
    Cursor(String text, int line, int column) {
        this.text = text;
        this.tokens = new Tokenizer(text);
        this.line = line;
        this.column = column;
    }

    /** Sets the hint for errors from here on. */
    void hint(String hint) {
        this.hint = hint;
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int distance) {
        while (ahead.size() <= distance) {
            ahead.add(tokens.next());
        }
        return ahead.get(distance);
    }

    Token take() {
        Token token = peek();
        if (token.kind() == Kind.UNTERMINATED) {
            throw error(token, "this " + token.value() + " is never closed");
        }
        consumedTo = token.end();
        return ahead.remove(0);
    }

    boolean atStatementEnd() {
        return peek().kind() == Kind.END || peek().is(";");
    }

    /** Whether these keywords or symbols come next. */
    boolean sees(String... words) {
        for (int index = 0; index < words.length; index++) {
            if (!peek(index).is(words[index])) {
                return false;
            }
        }
        return true;
    }

    /** Takes all of the words, or none. */
    boolean accept(String... words) {
        if (!sees(words)) {
            return false;
        }
        for (int index = 0; index < words.length; index++) {
            take();
        }
        return true;
    }

    void expect(String word) {
        if (!accept(word)) {
            throw expected(word.length() == 1 ? '"' + word + '"' : word);
        }
    }

    <E extends Enum<E>> E oneOf(E[] choices) {
        for (E choice : choices) {
            if (accept(choice.name())) {
                return choice;
            }
        }
        String names = Arrays.stream(choices).map(Enum::name).collect(Collectors.joining(", "));
        throw expected(names.replaceFirst(", (\\w+)$", " or $1"));
    }

    /** A name as written. What looks like a URL is not one, so that no later message can show it. */
    String name(String what) {
        Token token = peek();
        boolean quoted =
                token.kind() == Kind.QUOTED_NAME && !token.value().isEmpty() && !Script.mayHoldSecret(token.value());
        if (token.kind() != Kind.WORD && !quoted) {
            throw expected(what);
        }
        return take().value();
    }

    /** A name, in lower case unless it was quoted. */
    String foldedName(String what) {
        return peek().kind() == Kind.WORD ? name(what).toLowerCase(Locale.ROOT) : name(what);
    }

    String string(String what) {
        if (peek().kind() != Kind.STRING) {
            throw expected(what + " in single quotes");
        }
        return take().value();
    }

    /** Takes the rest of the statement. */
    Statement.Query query() {
        return query(() -> false);
    }

    /** The same, up to where {@code ended} says. */
    Statement.Query query(BooleanSupplier ended) {
        int start = peek().start();
        countTo(start);
        int firstLine = line;
        int firstColumn = column;
        while (!atStatementEnd() && !ended.getAsBoolean()) {
            take();
        }
        return new Statement.Query(text.substring(start, consumedTo), firstLine, firstColumn);
    }

    StreamhouseException expected(String what) {
        Token found = peek();
        return found.kind() == Kind.UNTERMINATED
                ? error(found, "this " + found.value() + " is never closed")
                : error(found, "expected " + what + " but found " + describe(found));
    }

    StreamhouseException unexpectedAt(int index) {
        while (peek().kind() != Kind.END && peek().end() <= index) {
            take();
        }
        return error(peek(), "did not expect " + describe(peek()));
    }

    StreamhouseException error(Token at, String problem) {
        countTo(at.start());
        return new StreamhouseException(
                ErrorCode.SYNTAX_ERROR, "Syntax error at line " + line + ", column " + column + ": " + problem, hint);
    }

    /** A stray quote can turn part of a password into a word, so no word near a possible secret is shown. */
    private String describe(Token token) {
        return switch (token.kind()) {
            case END -> "the end of the statement";
            case STRING, UNTERMINATED -> "a string";
            case QUOTED_NAME -> "a name in double quotes";
            case NUMBER -> "a number";
            case WORD, SYMBOL -> {
                boolean safe = token.value().length() <= LONGEST_WORD_SHOWN
                        && token.value().chars().noneMatch(Character::isISOControl)
                        && text.indexOf('@') < 0
                        && !Script.mayHoldSecret(text);
                if (safe) {
                    yield '"' + token.value() + '"';
                }
                yield token.kind() == Kind.WORD ? "a word" : "a symbol";
            }
        };
    }

    private void countTo(int index) {
        for (; countedTo < index; countedTo++) {
            char each = text.charAt(countedTo);
            if (each == '\n') {
                line++;
                column = 1;
            } else if (each != 0xFEFF && !Character.isLowSurrogate(each)) {
                column++;
            }
        }
    }

    /** The text between two indexes, behind a prefix, as a query whose errors point into the script. */
    Statement.Query part(String prefix, int start, int end) {
        countTo(start);
        return new Statement.Query(prefix + text.substring(start, end), line, column - prefix.length());
    }

    StreamhouseException errorAt(int index, String problem) {
        return error(new Token(Kind.END, "", index, index), problem);
    }
}
