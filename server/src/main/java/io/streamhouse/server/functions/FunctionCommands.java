package io.streamhouse.server.functions;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Draft;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.ContinuousObject.Kind;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.FunctionBody;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Creates and drops functions, and passes other commands on. */
public record FunctionCommands(
        Catalog catalog, ContinuousObjects objects, Functions functions, FunctionChecks checks, CommandRunner others)
        implements CommandRunner {
    private static final int MOST_FUNCTIONS = 1000;

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (command instanceof Command.CreateFunction create) {
            changing(() -> create(session, create, cancellation));
        } else if (command instanceof Command.DropFunction drop) {
            changing(() -> drop(session, drop, cancellation));
        } else {
            return others.run(session, command, cancellation);
        }
        return Result.empty();
    }

    /** One at a time, so that no jar is swept between its copy and its function. */
    private synchronized void changing(Runnable change) {
        try {
            change.run();
        } finally {
            functions
                    .jars()
                    .sweep(() -> functions
                            .stored()
                            .map(each -> StoredFunction.of(each).jar())
                            .filter(Objects::nonNull)
                            .map(FunctionBody.Jar::path)
                            .collect(Collectors.toSet()));
        }
    }

    private void create(Session session, Command.CreateFunction create, Cancellation cancellation) {
        TableReference name = create.name();
        if (create.system() || create.body() instanceof FunctionBody.Jar) {
            requireAdministrator(session);
        }
        objects.requireCreate(session, create.system());
        if (create.replace()) {
            find(session, name, create.system())
                    .ifPresent(old ->
                            catalog.guard().requireManages(catalog.guard().rights(session.principal()), old));
        }
        FunctionChecks.requireFree(name.table());
        requireSchema(session, create);
        if (create.ifNotExists() && find(session, name, create.system()).isPresent()) {
            return;
        }
        if (functions.stored().count() >= MOST_FUNCTIONS) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "There are " + MOST_FUNCTIONS + " functions already, which is the limit",
                    "Drop one first. sys.functions lists them.");
        }
        StoredFunction definition;
        Set<Long> calls = Set.of();
        if (create.body() instanceof FunctionBody.Sql sql) {
            // Every workspace may call a system function, so it sees nothing of its author's.
            Session scope = create.system()
                    ? Session.of(new Principal(session.principal().name(), ContinuousObject.EVERY_WORKSPACE))
                    : session;
            calls = checks.check(session, scope, name.toString(), sql, cancellation);
            definition = new StoredFunction(sql, scope.schema(), null);
        } else {
            definition = new StoredFunction(null, null, functions.jars().keep((FunctionBody.Jar) create.body()));
        }
        Draft draft = new Draft(Kind.FUNCTION, name.schema(), name.table(), StoredFunction.FORMAT, definition, calls);
        cancellation.check();
        catalog.objects().create(session.principal(), create.system() ? draft.systemWide() : draft, create.replace());
        catalog.audit().record(session.principal(), "create function", name.toString());
    }

    private void requireSchema(Session session, Command.CreateFunction create) {
        String schema = create.name().schema();
        if (schema != null && create.system()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "A system function is in no schema", "Give its name alone.");
        }
        if (schema != null
                && catalog.schemas()
                        .owner(session.principal(), schema)
                        .filter(SourceRecord::isNative)
                        .isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.SCHEMA_NOT_FOUND,
                    "There is no native schema " + schema,
                    "CREATE SCHEMA makes one. A function without a schema serves the whole workspace.");
        }
    }

    private void drop(Session session, Command.DropFunction drop, Cancellation cancellation) {
        TableReference name = drop.name();
        if (drop.system()) {
            requireAdministrator(session);
        }
        Optional<ContinuousObject> found = name.schema() != null || drop.system()
                ? find(session, name, drop.system())
                : find(session, new TableReference(session.schema(), name.table()), false)
                        .or(() -> find(session, name, false));
        if (found.isEmpty() && !drop.ifExists()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND,
                    "There is no " + (drop.system() ? "system " : "") + "function " + name,
                    "sys.functions lists them. DROP SYSTEM FUNCTION drops one whose scope is system.");
        }
        found.ifPresent(function -> objects.drop(session, function, drop.cascade(), cancellation));
    }

    private Optional<ContinuousObject> find(Session session, TableReference name, boolean system) {
        String workspace =
                system ? ContinuousObject.EVERY_WORKSPACE : session.principal().workspace();
        return catalog.objects().find(workspace, Kind.FUNCTION, name.schema(), name.table());
    }

    private void requireAdministrator(Session session) {
        catalog.guard()
                .requireAdministrator(
                        catalog.guard().rights(session.principal()), "change system functions, or add one from a jar");
    }
}
