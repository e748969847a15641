package io.streamhouse.sql;

import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.temporal.Clauses;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What materialized views need of the query engine. Safe to share between threads. */
public final class ViewQueries {
    /**
     * What is known of a query without running it.
     *
     * @param tables as it names them, with any suffix
     * @param temporal whether it has a temporal clause
     */
    public record Outline(List<Result.Field> columns, List<TableReference> tables, boolean temporal) {}

    private final Supplier<Engine> engine;
    private volatile Function<Table, List<String>> explanations = table -> List.of();

    ViewQueries(Supplier<Engine> engine) {
        this.engine = engine;
    }

    /** Fails as the query itself would, unless a value is at fault. */
    public Outline outline(Session session, Statement.Query query, Cancellation cancellation) {
        Request request = new Request("", session.principal(), cancellation);
        try (Execution prepared = engine.get().open(session, query, request, false)) {
            Clauses clauses = Clauses.of(query);
            return new Outline(
                    List.copyOf(prepared.columns()),
                    QueryTree.parse(Calculator.database(), clauses.plain()).tables(),
                    !clauses.isEmpty());
        } catch (SQLException e) {
            throw Failures.of(e, SqlLimits.DEFAULT);
        }
    }

    /** Gives these columns of a query's rows, with values as {@link DataType} describes. There is no time limit. */
    public void rows(
            Session session,
            String query,
            List<Column> columns,
            Cancellation cancellation,
            Consumer<@Nullable Object[]> rows) {
        String text = columns.stream()
                .map(column -> "CAST(" + SqlText.name(column.name()) + " AS "
                        + column.type().sql() + ")")
                .collect(Collectors.joining(", ", "SELECT ", " FROM (" + query + "\n)"));
        List<DataType> types = columns.stream().map(Column::type).toList();
        Request request = new Request("", session.principal(), cancellation);
        try (Execution result =
                request.catchingUp(() -> engine.get().open(session, new Statement.Query(text, 1, 1), request, true))) {
            for (@Nullable Object[] row = result.nextStored(types); row != null; row = result.nextStored(types)) {
                rows.accept(row);
            }
        }
    }

    /** Has EXPLAIN add these lines for each table that a query reads. */
    public void explainWith(Function<Table, List<String>> lines) {
        explanations = lines;
    }

    List<String> explain(List<ReadPlan> plans) {
        return plans.stream()
                .map(ReadPlan::table)
                .distinct()
                .flatMap(table -> explanations.apply(table).stream())
                .toList();
    }
}
