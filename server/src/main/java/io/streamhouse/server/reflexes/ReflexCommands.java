package io.streamhouse.server.reflexes;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.Spelling;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Draft;
import io.streamhouse.catalog.service.access.Origins;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.cdc.egress.Resolver;
import io.streamhouse.server.followers.Followers;
import io.streamhouse.server.functions.Functions;
import io.streamhouse.server.tables.KeptTables;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.RowCondition;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.ReflexClauses;
import io.streamhouse.sql.syntax.Statement;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs {@code CREATE REFLEX}, and passes other commands on. */
public final class ReflexCommands implements CommandRunner {
    private final Catalog catalog;
    private final Followers followers;
    private final Functions functions;
    private final KeptTables tables;
    private final Webhooks allowed;
    private final Path scratch;
    private final CommandRunner others;

    public ReflexCommands(
            Catalog catalog,
            Followers followers,
            Functions functions,
            KeptTables tables,
            Webhooks allowed,
            Path scratch,
            CommandRunner others) {
        this.catalog = catalog;
        this.followers = followers;
        this.functions = functions;
        this.tables = tables;
        this.allowed = allowed;
        this.scratch = scratch;
        this.others = others;
        followers.register(
                ContinuousObject.Kind.REFLEX,
                context -> new ReflexJob(
                        context.name(),
                        Json.write(context.object().read(Reflex.class, Reflex.FORMAT)),
                        context.endpoint(),
                        context.folder(),
                        allowed));
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (!(command instanceof Command.CreateReflex create)) {
            return others.run(session, command, cancellation);
        }
        if (followers.isNew(session, ContinuousObject.Kind.REFLEX, create.name(), create.ifNotExists())) {
            create(session, create.name(), create.clauses(), cancellation);
        }
        return Result.empty();
    }

    private void create(Session session, String name, ReflexClauses clauses, Cancellation cancellation) {
        Followers.Start start = followers.start(session, clauses.table());
        if (clauses.webhook() != null) {
            checkWebhook(session, clauses.webhook());
        }
        TableName table = start.table().name();
        List<Column> all = start.schema().visibleColumns();
        List<Column> partition = clauses.partition().stream()
                .map(each -> column(table, all, each))
                .distinct()
                .toList();
        Set<Long> reads = new HashSet<>(Set.of(start.table().id()));
        Statement.Query condition = clauses.condition();
        if (condition != null) {
            Functions.Expansion expanded = functions.expand(session, condition.text());
            reads.addAll(expanded.ids());
            condition = new Statement.Query(expanded.text(), condition.line(), condition.column());
        }
        List<Column> judged =
                condition == null ? List.of() : RowCondition.check(condition, table.table(), all, scratch);

        Target target = clauses.target() == null
                ? null
                : Target.of(session, clauses.target(), all, catalog, tables, others, cancellation);
        List<Column> columns = Stream.of(
                        judged,
                        partition,
                        target == null ? all : all.stream().filter(target::has).toList())
                .flatMap(List::stream)
                .distinct()
                .toList();
        if (target != null) {
            target.requireNoLoop(catalog.store().image(), start.table());
            target.requirePartition(partition);
        }
        Map<Integer, Column> filled = target == null ? Map.of() : target.fill(columns);
        Reflex reflex = new Reflex(
                UUID.randomUUID().toString(),
                name,
                table,
                start.position(),
                columns,
                judged.size(),
                partition.stream().map(columns::indexOf).toList(),
                partition.containsAll(start.schema().keyColumns()),
                condition == null ? null : condition.text(),
                clauses.lasting() == null ? null : TimeUnit.MICROSECONDS.convert(clauses.lasting()),
                TimeUnit.MICROSECONDS.convert(clauses.suppression()),
                target == null
                        ? null
                        : new WriteTarget(target.table().id(), target.table().name(), List.copyOf(filled.values())),
                List.copyOf(filled.keySet()),
                target != null && target.isKeyedBy(filled.values()),
                clauses.webhook());
        Draft draft = new Draft(ContinuousObject.Kind.REFLEX, null, name, Reflex.FORMAT, reflex, reads);
        ContinuousObject created = followers.create(
                session,
                target == null ? draft : draft.withTarget(target.table().id()),
                cancellation);
        if (target != null) {
            Origins.record(catalog.store(), created, target.origins(filled, start.table(), columns));
        }
    }

    private void checkWebhook(Session session, String url) {
        try {
            allowed.require(
                    new Egress(allowed.allowed())
                            .onlyIf(followers.isGuarded(session))
                            .fill(url),
                    Resolver.SYSTEM);
        } catch (UnknownHostException ignored) {
            // Its calls are tried again until the name is known, and judged then.
        }
    }

    private static Column column(TableName table, List<Column> columns, String name) {
        int place = Target.place(columns, name);
        if (place < 0) {
            throw new StreamhouseException(
                    ErrorCode.COLUMN_NOT_FOUND,
                    table + " has no column " + name,
                    Spelling.suggest(
                            name, columns.stream().map(Column::name).toList(), "DESCRIBE lists a table's columns."));
        }
        return columns.get(place);
    }
}
