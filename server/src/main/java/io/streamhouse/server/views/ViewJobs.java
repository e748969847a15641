package io.streamhouse.server.views;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Evolution;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.objects.JobContext;
import io.streamhouse.server.objects.JobFactory;
import io.streamhouse.server.routes.CatalogRoutes;
import io.streamhouse.server.tables.NativeCommands;
import io.streamhouse.server.views.ViewCatalog.Goal;
import io.streamhouse.server.views.ViewCatalog.Task;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Statement;
import io.streamhouse.sql.syntax.Write;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;

/** Makes the views' jobs, and answers them. Safe to share between threads. */
final class ViewJobs implements JobFactory {
    /** Leaves most of the query engine's workers to users. */
    private static final int RECOMPUTED_AT_ONCE = 2;

    private final Catalog catalog;
    private final ViewPlanner planner;
    private final ViewPace pace;
    private final NativeCommands natives;
    private final Semaphore recomputing = new Semaphore(RECOMPUTED_AT_ONCE, true);

    /** {@code natives} alters a table whatever depends on it, as a source does. */
    ViewJobs(Catalog catalog, ViewPlanner planner, ViewPace pace, NativeCommands natives) {
        this.catalog = catalog;
        this.planner = planner;
        this.pace = pace;
        this.natives = natives;
    }

    @Override
    public JobGraph build(JobContext context) {
        return context.graph(new ViewJob(context.endpoint(), context.folder().scratch()));
    }

    @Override
    public void failed(ContinuousObject view, Throwable failure) {
        pace.of(view).fail(failure);
    }

    void serve(HttpServer http) {
        CatalogRoutes.add(http, CatalogEndpoint.PATH, ViewCatalog.class, principal -> {
            ContinuousObject view = viewOf(principal);
            return new ViewCatalog() {
                @Override
                public Task begin() {
                    return task(view);
                }

                @Override
                public @Nullable Goal next(@Nullable Goal reached) {
                    if (pace.of(view).strategy() == null) {
                        throw new StreamhouseException(
                                ErrorCode.UNAVAILABLE,
                                "The view's job was begun by an earlier leader",
                                "It begins again.");
                    }
                    return pace.next(view, reached);
                }
            };
        });
        http.route("POST", ViewCatalog.ROWS, this::rows);
    }

    private ContinuousObject viewOf(Principal principal) {
        ContinuousObject view = catalog.store().image().objects().get(principal.job());
        if (view == null || view.kind() != ContinuousObject.Kind.MATERIALIZED_VIEW) {
            throw new StreamhouseException(
                    ErrorCode.PERMISSION_DENIED,
                    "This route is for the jobs of views",
                    "Send statements to POST /v1/sql.");
        }
        return view;
    }

    private Table table(ContinuousObject view) {
        return catalog.reads().table(Session.of(view.principal()), new TableReference(view.schema(), view.name()));
    }

    List<Column> columns(ContinuousObject view) {
        return requireNonNull(table(view).generation()).schema().visibleColumns();
    }

    ViewPlanner.Planned plan(ContinuousObject view, Cancellation cancellation) {
        ViewDefinition definition = ViewDefinition.of(view);
        return planner.plan(
                definition.session(view.principal()),
                new Statement.Query(definition.query(), 1, 1),
                columns(view).stream().map(Column::name).toList(),
                cancellation);
    }

    private ViewCatalog.Task task(ContinuousObject view) {
        pace.forgetDropped();
        ViewPlanner.Planned planned = plan(view, new Cancellation());
        widen(view, planned.columns());
        pace.of(view).begins(planned.strategy(), planned.reads());
        Table table = table(view);
        return new ViewCatalog.Task(
                new WriteTarget(
                        table.id(),
                        table.name(),
                        requireNonNull(table.generation()).schema().columns()),
                planned.strategy().plan());
    }

    /** The view's columns follow those of its tables, where that loses no value. */
    private void widen(ContinuousObject view, List<Write.ColumnDefinition> given) {
        List<Column> columns = columns(view);
        for (int at = 0; at < columns.size(); at++) {
            Column column = columns.get(at);
            DataType type = given.get(at).type();
            if (column.type().equals(type)) {
                continue;
            }
            if (!Evolution.widens(column.type(), type)) {
                throw new StreamhouseException(
                        ErrorCode.SCHEMA_CHANGED,
                        "The view's column " + column.name() + " is "
                                + column.type().sql() + ", and its query now gives " + type.sql(),
                        "Drop the view, and create it again.");
            }
            Write change = new Write.SetType(new TableReference(view.schema(), view.name()), column.name(), type);
            natives.run(Session.of(view.principal()), new Command.WriteTable(change), new Cancellation())
                    .close();
        }
    }

    private void rows(Exchange exchange) throws IOException {
        ContinuousObject view = viewOf(exchange.principal());
        exchange.read(List.class);
        ViewDefinition definition = ViewDefinition.of(view);
        List<Column> columns = columns(view);
        // Each value is cast to its column's type, which must therefore still be the query's.
        if (!plan(view, new Cancellation()).columns().stream()
                .map(Write.ColumnDefinition::type)
                .toList()
                .equals(columns.stream().map(Column::type).toList())) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_CHANGED,
                    "The types of the view's query have changed",
                    "The view is planned anew.");
        }
        Cancellation cancellation = exchange.whenClientLeaves();
        recomputing.acquireUninterruptibly();
        try (OutputStream out = exchange.output(RowFrames.CONTENT_TYPE)) {
            RowFrames.Writer frames =
                    new RowFrames.Writer(out, columns.stream().map(Column::type).toList());
            try {
                planner.sql()
                        .get()
                        .views()
                        .rows(
                                definition.session(view.principal()),
                                definition.query(),
                                columns,
                                cancellation,
                                row -> write(frames, row));
                frames.end();
            } catch (StreamhouseException e) {
                frames.fail(e);
            }
        } finally {
            recomputing.release();
        }
    }

    private static void write(RowFrames.Writer frames, @Nullable Object[] row) {
        try {
            frames.write((byte) 0, row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
