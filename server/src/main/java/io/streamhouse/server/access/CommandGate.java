package io.streamhouse.server.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Guard;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Write;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets a command pass if its principal may run it, and records what it did. One that is not known here is for administrators alone.
 * Writes and new objects are checked at their own doors, which other protocols use too.
 */
public final class CommandGate implements CommandRunner {
    private final Catalog catalog;
    private final Guard guard;
    private final CommandRunner others;

    public CommandGate(Catalog catalog, CommandRunner others) {
        this.catalog = catalog;
        this.others = others;
        guard = catalog.guard();
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        Rights rights = guard.rights(session.principal());
        if (command instanceof Command.Sync sync) {
            source(rights, sync.source(), false);
            return visible(rights, others.run(session, command, cancellation));
        }
        Object statement = command instanceof Command.WriteTable write ? write.write() : command;
        if (dropsNothing(rights, statement)) {
            return Result.empty();
        }
        Optional<String> object = admit(session, rights, statement);
        Result result;
        try {
            result = others.run(session, command, cancellation);
        } catch (StreamhouseException e) {
            Egress.refusalIn(e)
                    .ifPresent(refusal -> catalog.audit()
                            .count(
                                    session.principal(),
                                    "reach",
                                    object.orElseGet(() -> followerName(statement)),
                                    refusal.getMessage()));
            throw e;
        }
        object.ifPresent(name -> catalog.audit().record(session.principal(), words(statement), name));
        return result;
    }

    /** To IF EXISTS, a hidden source or schema is like none. */
    private boolean dropsNothing(Rights rights, Object statement) {
        String name = statement instanceof Write.DropSchema drop && drop.ifExists()
                ? drop.name()
                : statement instanceof Command.DropSource drop && drop.ifExists() ? drop.name() : null;
        return name != null
                && !rights.isAdministrator()
                && catalog.schemas()
                        .owner(rights.principal(), name)
                        .filter(owner -> guard.shows(rights, owner))
                        .isEmpty();
    }

    private static String followerName(Object statement) {
        return statement instanceof Command.CreateSink sink
                ? sink.name()
                : statement instanceof Command.CreateReflex reflex ? reflex.name() : "";
    }

    /** Gives what to record the statement as being on, unless that is done elsewhere. */
    private Optional<String> admit(Session session, Rights rights, Object statement) {
        if (isCheckedAtItsDoor(statement)) {
            return Optional.empty();
        }
        if (statement instanceof Command.CreateSink || statement instanceof Command.CreateReflex) {
            // Its door checks this too, but only once the broker has been contacted or the target made.
            guard.requireOnWorkspace(rights, Privilege.CREATE);
            return Optional.empty();
        }
        if (statement instanceof Write.CreateSchema create) {
            guard.requireOnWorkspace(rights, Privilege.CREATE);
            return Optional.of(create.name());
        }
        if (statement instanceof Write.DropSchema drop) {
            manage(rights, drop.name(), drop.ifExists());
            return Optional.of(drop.name());
        }
        if (statement instanceof Write.DropTable drop && exists(session, drop.table())) {
            // This reveals nothing, so a policy does not stand in its way.
            Table dropped = catalog.reads().table(session, drop.table());
            guard.require(rights, Privilege.MANAGE, dropped);
            return Optional.of(dropped.name().toString());
        }
        if (statement instanceof Write.DropTable drop && drop.ifExists()) {
            return Optional.empty();
        }
        if (statement instanceof Write.OfTable write) {
            return Optional.of(manage(session, rights, write.table()));
        }
        if (statement instanceof Command.AlterTableSet alter) {
            guard.requireOwnPlaces(rights, alter.options());
            return Optional.of(manage(session, rights, alter.table()));
        }
        TableReference table = statement instanceof Command.ResyncTable resync
                ? resync.table()
                : statement instanceof Command.VerifyTable verify
                        ? verify.table()
                        : statement instanceof Command.Erase erase ? erase.table() : null;
        if (table != null) {
            return Optional.of(manage(session, rights, table));
        }
        if (statement instanceof Command.CheckSource check) {
            admit(rights, check.create());
            return Optional.of(check.create().name());
        }
        if (statement instanceof Command.OfSource ofSource) {
            admit(rights, ofSource);
            return Optional.of(ofSource.name());
        }
        guard.requireAdministrator(rights, "run " + words(statement).toUpperCase(Locale.ROOT));
        return Optional.of("");
    }

    private static boolean isCheckedAtItsDoor(Object statement) {
        return statement instanceof Write.Insert
                || statement instanceof Write.Update
                || statement instanceof Write.Delete
                || statement instanceof Write.CreateTable
                || statement instanceof Write.CreateStream
                || statement instanceof Command.CreateFunction
                || statement instanceof Command.DropFunction
                || statement instanceof Command.Derive
                || statement instanceof Command.CreateView
                || statement instanceof Command.RefreshView
                || statement instanceof Command.ExplainView
                || statement instanceof Command.DropObject
                || statement instanceof Command.Govern;
    }

    private void admit(Rights rights, Command.OfSource command) {
        if (command instanceof Command.CreateSource create) {
            guard.requireOnWorkspace(rights, Privilege.CREATE);
            guard.requireOwnPlaces(rights, create.options());
            if (create.ifNotExists()) {
                // It would answer with that source's tables and errors.
                catalog.sources()
                        .find(rights.principal(), create.name())
                        .ifPresent(taken ->
                                guard.require(rights, Privilege.MANAGE, Scope.of(taken), "source " + taken.name()));
            }
            return;
        }
        Optional<SourceRecord> source =
                manage(rights, command.name(), command instanceof Command.DropSource drop && drop.ifExists());
        if (command instanceof Command.AlterSourceSet alter) {
            guard.requireOwnPlaces(rights, alter.options());
        }
        if (command instanceof Command.VerifySource || command instanceof Command.AlterSourceSet) {
            source.ifPresent(found -> rights.tables()
                    .filter(Scope.of(found)::has)
                    .forEach(table -> guard.requireUnrestricted(rights, table, "manage it")));
        }
    }

    private String manage(Session session, Rights rights, TableReference reference) {
        if (rights.isAdministrator() && !exists(session, reference)) {
            // The statement itself knows best what to say.
            return reference.toString();
        }
        Table table = catalog.reads().table(session, reference);
        guard.require(rights, Privilege.MANAGE, table);
        guard.requireUnrestricted(rights, table, "manage it");
        return table.name().toString();
    }

    private Optional<SourceRecord> manage(Rights rights, String name, boolean ifExists) {
        Optional<SourceRecord> source = source(rights, name, ifExists);
        source.ifPresent(found -> guard.require(
                rights, Privilege.MANAGE, Scope.of(found), (found.isNative() ? "schema " : "source ") + found.name()));
        return source;
    }

    /** The statement's own error for a missing source would suggest the names of hidden ones. */
    private Optional<SourceRecord> source(Rights rights, String name, boolean ifExists) {
        Optional<SourceRecord> source = catalog.sources().find(rights.principal(), name);
        if (!rights.isAdministrator() && source.filter(rights::sees).isEmpty() && (source.isPresent() || !ifExists)) {
            throw guard.refusal(rights.principal(), "see", name, noSource(name));
        }
        return source;
    }

    private boolean exists(Session session, TableReference reference) {
        try {
            catalog.reads().table(session, reference);
            return true;
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.TABLE_NOT_FOUND) {
                throw e;
            }
            return false;
        }
    }

    /** Of the rows of SYNC, which are a schema, a table, a state and an error. */
    private Result visible(Rights before, Result states) {
        if (before.isAdministrator()) {
            return states;
        }
        Rights rights = guard.rights(before.principal());
        Map<TableName, Table> seen = rights.tables().collect(Collectors.toMap(Table::name, table -> table));
        Rows rows = new Rows(states.columns().stream().map(Result.Field::name).collect(Collectors.joining(", ")));
        try (states) {
            for (@Nullable Object[] row = states.next(); row != null; row = states.next()) {
                Table table = seen.get(new TableName(String.valueOf(row[0]), String.valueOf(row[1])));
                if (table != null) {
                    rows.add(row[0], row[1], row[2], rights.seesAllOf(table) ? row[3] : null);
                }
            }
        }
        return Result.of(rows.build());
    }

    static StreamhouseException noSource(String name) {
        return new StreamhouseException(
                ErrorCode.SOURCE_NOT_FOUND,
                "There is no source or schema " + name,
                "sys.schemas lists those that there are.");
    }

    /** Such as "drop source". */
    static String words(Object statement) {
        return statement
                .getClass()
                .getSimpleName()
                .replaceAll("(?<=.)(?=[A-Z])", " ")
                .toLowerCase(Locale.ROOT);
    }
}
