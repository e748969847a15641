package io.streamhouse.server.views;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.ViewQueries;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.syntax.Write;
import io.streamhouse.sql.temporal.Ask;
import io.streamhouse.sql.view.Strategy;
import io.streamhouse.sql.write.Definitions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds out what a view's query reads and gives, and how it can be kept. Safe to share between threads. */
record ViewPlanner(ReadCatalog catalog, Supplier<SqlService> sql) {
    /** A query's columns, the ids of its tables, and its strategy. */
    record Planned(List<Write.ColumnDefinition> columns, Set<Long> reads, Strategy strategy) {
        List<String> explain(String name, Duration refresh) {
            List<String> lines = new ArrayList<>(List.of(heading(name, strategy.reason(), refresh)));
            lines.addAll(strategy.steps());
            return lines;
        }
    }

    static String heading(String name, @Nullable String reason, Duration refresh) {
        return "materialized view " + name + ": "
                + (reason == null
                        ? "kept incrementally"
                        : "recomputed every " + Durations.format(refresh) + ", because " + reason);
    }

    /** {@code names} are those of the view's columns, if it has been created: a {@code *} may stand for more by now. */
    Planned plan(Session session, Statement.Query query, @Nullable List<String> names, Cancellation cancellation) {
        ViewQueries.Outline outline = sql.get().views().outline(session, query, cancellation);
        List<String> given = outline.columns().stream().map(Result.Field::name).toList();
        List<Integer> wanted = names == null
                ? IntStream.range(0, given.size()).boxed().toList()
                : names.stream().map(name -> place(name, given)).toList();
        List<Write.ColumnDefinition> columns = Definitions.columnsOf(
                wanted.stream().map(outline.columns()::get).toList());
        Set<Long> reads = new HashSet<>();
        String reason = outline.temporal() ? "it reads a table as of a time" : null;
        for (TableReference reference : outline.tables()) {
            if (ReadCatalog.SYSTEM_SCHEMA.equalsIgnoreCase(
                    reference.schema() == null ? session.schema() : reference.schema())) {
                reason = "it reads a system table";
                continue;
            }
            Table table = table(session, reference);
            reads.add(table.id());
            if (!table.name().table().equalsIgnoreCase(reference.table())) {
                reason = "it reads " + reference + ", which has no feed of changes";
            }
        }
        return new Planned(
                columns,
                reads,
                reason == null
                        ? Strategy.of(query.text(), outline.columns(), wanted, reference -> table(session, reference))
                        : Strategy.recomputed(reason, true));
    }

    private static int place(String name, List<String> given) {
        if (!given.contains(name)) {
            throw new StreamhouseException(
                    ErrorCode.COLUMN_NOT_FOUND,
                    "The view's query no longer gives the column " + name,
                    "Drop the view, and create it again.");
        }
        return given.indexOf(name);
    }

    private Table table(Session session, TableReference reference) {
        try {
            return catalog.table(session, reference.withoutKeyed());
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.TABLE_NOT_FOUND) {
                throw e;
            }
            return catalog.table(session, Ask.Suffix.of(reference).strip(reference));
        }
    }
}
