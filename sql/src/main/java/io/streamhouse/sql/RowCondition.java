package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.syntax.Statement;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * A user's condition on single rows, which means what it would in a query. It has a small DuckDB of its own, so that it neither waits
 * for queries nor takes their memory. For one thread, which needs {@link SqlService#STACK_BYTES}.
 */
public final class RowCondition implements AutoCloseable {
    private static final SqlLimits LIMITS = SqlLimits.DEFAULT.withSpace(128L << 20, 0);
    private static final String SELECT = "SELECT (";
    private static final Set<String> BEYOND_THE_ROW = Set.of("SUBQUERY", "WINDOW", "STAR", "POSITIONAL_REFERENCE");

    /** What the condition is for one row. */
    public enum Outcome {
        TRUE,
        /** Or NULL. */
        FALSE,
        /** A query would have failed, as by a cast or an overflow. */
        FAILED
    }

    private final Database database;
    private final DuckDBConnection connection;
    private final List<Column> columns;
    private final String from;
    private final String query;
    private boolean closed;

    /** The text must have passed {@link #check}. The table's name may qualify its columns. */
    public RowCondition(String text, String table, List<Column> columns, Path scratch) {
        this.columns = Stream.concat(Stream.of(new Column(0, "", DataType.Primitive.INTEGER)), columns.stream())
                .toList();
        String named = Stream.iterate(1, index -> index <= columns.size(), index -> index + 1)
                .map(index -> ", CAST(" + StoredRows.column(index) + " AS "
                        + this.columns.get(index).type().sql() + ") AS "
                        + SqlText.name(this.columns.get(index).name()))
                .collect(Collectors.joining());
        from = " FROM (SELECT c0 AS \"$place\"" + named + " FROM batch) AS " + SqlText.name(table);
        query = "SELECT \"$place\", TRY(coalesce((" + text + "), false))" + from;
        try {
            database = new Database(LIMITS, scratch, List.of(), 1);
        } catch (SQLException e) {
            throw Failures.of(e, LIMITS);
        }
        connection = database.queryConnection(0);
        try {
            Database.execute(connection, "CREATE TABLE batch (" + StoredRows.definitions(this.columns) + ")");
        } catch (SQLException e) {
            close();
            throw Failures.of(e, LIMITS);
        }
    }

    /** Refuses what is not a condition on one row of these columns, and gives those that it names. */
    public static List<Column> check(Statement.Query condition, String table, List<Column> columns, Path scratch) {
        try (RowCondition trial = new RowCondition(condition.text(), table, columns, scratch)) {
            return trial.check(condition, columns);
        } catch (SQLException e) {
            if (String.valueOf(e.getMessage()).contains("TRY")) {
                throw invalid("cannot have an aggregate, or a function such as random()");
            }
            throw Failures.of(e, LIMITS);
        }
    }

    private List<Column> check(Statement.Query condition, List<Column> known) throws SQLException {
        QueryTree tree = QueryTree.parse(
                database,
                new Statement.Query(
                        SELECT + condition.text() + ")", condition.line(), condition.column() - SELECT.length()));
        if (tree.root().findValuesAsText("class").stream().anyMatch(BEYOND_THE_ROW::contains)
                || tree.root().findValuesAsText("function_name").contains("unnest")) {
            throw invalid("is about one row, so it cannot have a subquery, a window, a star or unnest");
        }

        try (PreparedStatement plain = connection.prepareStatement(SELECT + condition.text() + ")" + from)) {
            String type = plain.getMetaData().getColumnTypeName(1);
            if (!type.equals("BOOLEAN")) {
                throw invalid("must be true or false, and this one is " + Failures.shown(ResultValues.typeName(type)));
            }
        }
        connection.prepareStatement(query).close();
        Set<String> words = new HashSet<>();
        tree.root()
                .findValues("column_names")
                .forEach(parts -> parts.forEach(part -> words.add(SqlText.fold(part.asText()))));
        // In name.lower(), the parser takes the column for a schema.
        tree.root().findValuesAsText("schema").forEach(word -> words.add(SqlText.fold(word)));
        return known.stream()
                .filter(column -> words.contains(SqlText.fold(column.name())))
                .toList();
    }

    private static StreamhouseException invalid(String problem) {
        return new StreamhouseException(
                ErrorCode.INVALID_REQUEST,
                "The condition " + problem,
                "Write one such as cpu > 90. For an aggregate or a join, put it on a materialized view.");
    }

    /** One for each row, in their order. A row may have further values after those of the columns. */
    public List<Outcome> test(List<@Nullable Object[]> rows) {
        Outcome[] outcomes = new Outcome[rows.size()];
        List<@Nullable Object[]> placed = new ArrayList<>();
        for (@Nullable Object[] row : rows) {
            @Nullable Object[] values = new Object[columns.size()];
            values[0] = placed.size();
            System.arraycopy(row, 0, values, 1, values.length - 1);
            placed.add(values);
        }
        try {
            // What is rolled back leaves nothing in memory.
            Database.execute(connection, "BEGIN");
            StoredRows.append(connection.createAppender("main", "batch"), columns, placed);
            try (PreparedStatement select = connection.prepareStatement(query);
                    ResultSet result = select.executeQuery()) {
                while (result.next()) {
                    Object value = result.getObject(2);
                    outcomes[result.getInt(1)] =
                            value == null ? Outcome.FAILED : (Boolean) value ? Outcome.TRUE : Outcome.FALSE;
                }
            }
            Database.execute(connection, "ROLLBACK");
        } catch (SQLException e) {
            throw Failures.of(e, LIMITS);
        }
        if (Arrays.asList(outcomes).contains(null)) {
            throw new StreamhouseException(
                    ErrorCode.QUERY_FAILED,
                    "The condition could not be judged for every row",
                    "It may need too much memory.");
        }
        return List.of(outcomes);
    }

    /** Ends a running test, from any thread. */
    public synchronized void interrupt() {
        if (!closed) {
            DriverFaults.interrupt(connection);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            database.close();
        } catch (SQLException e) {
            throw Failures.of(e, LIMITS);
        }
    }
}
