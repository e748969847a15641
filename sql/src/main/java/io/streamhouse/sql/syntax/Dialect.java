package io.streamhouse.sql.syntax;

/** The SQL that a query is written in. */
public enum Dialect {
    /** Of interactive queries. */
    DUCKDB("\""),
    /** Of derived streams and streaming tables. */
    FLINK("`");

    private final String quote;

    Dialect(String quote) {
        this.quote = quote;
    }

    public String name(String name) {
        return quote + name.replace(quote, quote + quote) + quote;
    }
}
