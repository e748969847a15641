package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.sql.kql.Kql;
import io.streamhouse.sql.live.Inputs;
import io.streamhouse.sql.promql.table.Scanner;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** One query on its worker, from the first row to the last. */
final class Execution implements Result, ArrowResult {
    private interface Cells {
        @Nullable
        Object read(ResultSet row, int index) throws SQLException;
    }

    private final Worker worker;
    private final Bindings bindings;
    private final Deque<String> texts;
    private final Resources resources;
    private final Cancellation cancellation;
    private final Function<Throwable, StreamhouseException> failures;
    private final List<Field> columns = new ArrayList<>();
    private final List<DuckDBColumnType> types = new ArrayList<>();
    private @Nullable PreparedStatement statement;
    private @Nullable ResultSet rows;
    private @Nullable Result known;
    private @Nullable Kql translated;

    Execution(
            Worker worker,
            Bindings bindings,
            String text,
            Resources resources,
            Cancellation cancellation,
            Function<Throwable, StreamhouseException> failures) {
        this.worker = worker;
        this.bindings = bindings;
        this.texts = new ArrayDeque<>(bindings.texts(text));
        this.resources = resources;
        this.cancellation = cancellation;
        this.failures = failures;
    }

    /** Checks the query and learns its columns, without running it. */
    void prepare() throws SQLException {
        describe(prepareFirstThatBinds().getMetaData());
    }

    void start() throws SQLException {
        known = bindings.answer();
        if (known == null) {
            describe(execute().getMetaData());
        } else {
            columns.addAll(known.columns());
        }
    }

    private ResultSet execute() throws SQLException {
        ResultSet result;
        try {
            result = prepareFirstThatBinds().executeQuery();
        } catch (SQLException e) {
            if (!mayComeFromASkippedRow(e)) {
                throw e;
            }
            // DuckDB may have tried a condition on a version that was about to be left out.
            result = prepare(texts.element(), true).executeQuery();
        }
        rows = result;
        return result;
    }

    /** A filter's own error may be of any kind, and may quote a row that it hides. */
    private boolean mayComeFromASkippedRow(SQLException failure) {
        return bindings.hides() || (bindings.skipsVersions() && Failures.isAboutAValue(failure));
    }

    /** Runs a statement that is made from the prepared query's text, and gives the number of rows that it wrote. */
    long count(UnaryOperator<String> around) {
        try {
            try {
                return prepare(around.apply(texts.element()), false).executeLargeUpdate();
            } catch (SQLException e) {
                if (!mayComeFromASkippedRow(e)) {
                    throw e;
                }
                return prepare(around.apply(texts.element()), true).executeLargeUpdate();
            }
        } catch (SQLException | RuntimeException | OutOfMemoryError e) {
            throw failures.apply(e);
        }
    }

    /** Null if the rows can change while the tables stand still. */
    @Nullable
    Inputs inputs() {
        return bindings.inputs();
    }

    void whenClosed(Runnable action) {
        resources.add(action::run);
    }

    /** Makes it give KQL's names and values, though not through Arrow. */
    Execution answering(Kql query) {
        translated = query;
        return this;
    }

    List<String> explain() {
        return bindings.explain();
    }

    /** For EXPLAIN. */
    List<String> translation() {
        return translated == null ? List.of() : List.of("runs as: " + translated.sql());
    }

    @Override
    public List<Field> columns() {
        return translated == null ? columns : translated.fields(columns);
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = nextOfSql();
        if (row != null && translated != null) {
            translated.present(row);
        }
        return row;
    }

    private @Nullable Object @Nullable [] nextOfSql() {
        if (known != null) {
            @Nullable Object[] row = known.next();
            if (row == null) {
                close();
            }
            return row;
        }
        return next(types.size(), (result, index) -> ResultValues.read(result, index + 1, types.get(index)));
    }

    /** The first values of the next row, which have these types, as {@link DataType} describes them. */
    @Nullable
    Object @Nullable [] nextStored(List<DataType> stored) {
        leaveToDuckDb();
        return next(stored.size(), (result, index) -> StoredRows.read(result, index + 1, stored.get(index)));
    }

    /** Hands over each row as DuckDB gives it. */
    void forEach(Scanner.Rows reader) {
        leaveToDuckDb();
        Cells whole = (row, index) -> {
            reader.take(row);
            return null;
        };
        boolean more = true;
        while (more) {
            more = next(1, whole) != null;
        }
    }

    /** For a reader that needs the rows in another form than a known result has. */
    private void leaveToDuckDb() {
        if (known != null) {
            known = null;
            try {
                execute();
            } catch (SQLException | RuntimeException e) {
                throw failures.apply(e);
            }
        }
    }

    private @Nullable Object @Nullable [] next(int width, Cells cells) {
        ResultSet result = rows;
        if (result == null) {
            return null;
        }
        try {
            cancellation.check();
            if (!advance(result)) {
                finish(result);
                return null;
            }
            @Nullable Object[] row = new Object[width];
            for (int index = 0; index < row.length; index++) {
                row[index] = cells.read(result, index);
            }
            return row;
        } catch (SQLException | RuntimeException | OutOfMemoryError e) {
            throw failures.apply(e);
        }
    }

    @Override
    public @Nullable Tier tier() {
        return bindings.tier();
    }

    @Override
    public @Nullable Instant asOf() {
        return bindings.asOf();
    }

    @Override
    public List<ReadPlan> plans() {
        return bindings.plans();
    }

    @Override
    public void close() {
        rows = null;
        resources.close();
    }

    @Override
    public Object reader(Object allocator, int batchRows) {
        leaveToDuckDb();
        try {
            return Objects.requireNonNull(rows).unwrap(DuckDBResultSet.class).arrowExportStream(allocator, batchRows);
        } catch (SQLException e) {
            throw failures.apply(e);
        }
    }

    @Override
    public StreamhouseException failure(IOException ofReader) {
        try { // A failure on one of DuckDB's threads may show only as the interruption of the others.
            return failures.apply(
                    bindings.hides() || String.valueOf(ofReader.getMessage()).contains("Interrupted")
                            ? earlyEnd()
                            : new SQLException(ofReader.getMessage(), ofReader));
        } catch (SQLException | RuntimeException e) {
            return failures.apply(e);
        }
    }

    private boolean advance(ResultSet result) throws SQLException {
        try {
            return result.next();
        } catch (SQLException e) {
            if (DriverFaults.hidesItsCause(e)) {
                throw earlyEnd();
            }
            throw e;
        }
    }

    private void finish(ResultSet ended) throws SQLException {
        boolean whole = DriverFaults.streamEndedWell(ended);
        cancellation.check();
        if (whole) {
            close();
            return;
        }
        throw earlyEnd();
    }

    /** The driver has dropped the error. Running the query to one row throws it again, with no rows to hold. */
    private StreamhouseException earlyEnd() throws SQLException {
        prepare("SELECT max(hash(COLUMNS(*))) FROM (" + texts.element() + "\n)", true)
                .execute();
        return new StreamhouseException(
                ErrorCode.QUERY_FAILED,
                "The query failed after some of its rows were sent",
                "Run it again. If it casts a column in a condition, use TRY_CAST; if it is large, ask for less.");
    }

    /** A misnamed column is the user's mistake, which a later text would word worse or even hide. */
    private PreparedStatement prepareFirstThatBinds() throws SQLException {
        while (true) {
            try {
                return prepare(texts.element(), false);
            } catch (SQLException e) {
                if (texts.size() == 1 || Failures.misnamesColumn(e)) {
                    throw e;
                }
                texts.remove();
            }
        }
    }

    private PreparedStatement prepare(String query, boolean fenced) throws SQLException {
        cancellation.check();
        if (statement != null) {
            statement.close();
        }
        bindings.install(worker, fenced);
        PreparedStatement prepared = worker.connection().prepareStatement(query);
        resources.add(prepared);
        statement = prepared;
        return prepared;
    }

    private void describe(ResultSetMetaData metadata) throws SQLException {
        for (int column = 1; column <= metadata.getColumnCount(); column++) {
            String type = metadata.getColumnTypeName(column);
            columns.add(new Field(metadata.getColumnLabel(column), ResultValues.typeName(type)));
            types.add(ResultValues.type(type));
        }
    }
}
