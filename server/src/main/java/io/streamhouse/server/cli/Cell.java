package io.streamhouse.server.cli;

/** One value of a result, spelt exactly as the server sent it. */
record Cell(Kind kind, String text) {
    static final Cell NULL = new Cell(Kind.NULL, "");

    enum Kind {
        NULL,
        /** A JSON string, without its quotes and escapes. */
        STRING,
        /** A number, a boolean, a list or an object, as JSON. */
        LITERAL
    }

    static Cell of(String text) {
        return new Cell(Kind.STRING, text);
    }
}
