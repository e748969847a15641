package io.streamhouse.sql.syntax;

/**
 * One token of a script.
 *
 * @param value without its quotes and escapes
 * @param start the index of its first character in the script
 * @param end the index after its last
 */
public record Token(Kind kind, String value, int start, int end) {
    /** What a token is. */
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        /** A string, name or comment that runs to the end of the script. Its value says which. */
        UNTERMINATED,
        END
    }

    /** Whether this is the keyword or the symbol. */
    public boolean is(String text) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && value.equalsIgnoreCase(text);
    }

    @Override
    public String toString() {
        return kind + " at " + start;
    }
}
