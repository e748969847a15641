package io.streamhouse.sql.syntax;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.TableReference;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One parsed statement. */
public sealed interface Statement
        permits Command,
                Statement.Query,
                Statement.Kql,
                Statement.Promql,
                Statement.Subscribe,
                Statement.Explain,
                Statement.Describe,
                Statement.DescribeQuery,
                Statement.ShowTables,
                Statement.Set,
                Statement.Reset,
                Statement.CancelQuery {
    /**
     * A query in DuckDB's dialect, not yet checked.
     *
     * @param line where it starts in its script, from 1
     * @param column likewise
     */
    record Query(String text, int line, int column) implements Statement {
        /** The error for a query that cannot be parsed at this index of its text. It shows no literal. */
        public StreamhouseException syntaxErrorAt(int index) {
            return new Cursor(text, line, column).unexpectedAt(index);
        }

        public StreamhouseException syntaxErrorAt(int index, String problem, String hint) {
            Cursor cursor = new Cursor(text, line, column);
            cursor.hint(hint);
            return cursor.errorAt(index, problem);
        }

        /** The text between two indexes, behind a prefix, as a query of its own. */
        public Query part(String prefix, int start, int end) {
            return new Cursor(text, line, column).part(prefix, start, end);
        }
    }

    /** {@code KQL 'text' [AS OF time]}, where the time is in SQL. */
    record Kql(String text, @Nullable String asOf) implements Statement {}

    /** {@code PROMQL ON table 'text'}. */
    record Promql(TableReference table, String text) implements Statement {}

    /** {@code SUBSCRIBE query [EVERY 'duration']}. */
    record Subscribe(Statement query, Duration every) implements Statement {}

    /** {@code EXPLAIN [ANALYZE] query}. */
    record Explain(Statement query, boolean analyze) implements Statement {}

    /** {@code DESCRIBE table}. */
    record Describe(TableReference table) implements Statement {}

    /** {@code DESCRIBE query}. */
    record DescribeQuery(Statement query) implements Statement {}

    /** {@code SHOW TABLES [FROM schema]}. */
    record ShowTables(@Nullable String schema) implements Statement {}

    /** {@code SET setting = value}, and {@code USE schema}. */
    record Set(Setting setting, String value) implements Statement {}

    /** {@code RESET setting}; without a setting, {@code RESET ALL}. */
    record Reset(@Nullable Setting setting) implements Statement {}

    /** {@code CANCEL QUERY 'id'}. */
    record CancelQuery(String id) implements Statement {}
}
