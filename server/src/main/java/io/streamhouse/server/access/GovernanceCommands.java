package io.streamhouse.server.access;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Accounts;
import io.streamhouse.catalog.service.access.Policies;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.CommandRunner;
import io.streamhouse.sql.Result;
import io.streamhouse.sql.SqlService;
import io.streamhouse.sql.syntax.Command;
import io.streamhouse.sql.syntax.Governance;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Runs the statements about who may do what, and passes the other commands on. */
public final class GovernanceCommands implements CommandRunner {
    private final Catalog catalog;
    private final Supplier<SqlService> sql;
    private final CommandRunner others;

    public GovernanceCommands(Catalog catalog, Supplier<SqlService> sql, CommandRunner others) {
        this.catalog = catalog;
        this.sql = sql;
        this.others = others;
    }

    @Override
    public Result run(Session session, Command command, Cancellation cancellation) {
        if (!(command instanceof Command.Govern govern)) {
            return others.run(session, command, cancellation);
        }
        Rights rights = catalog.guard().rights(session.principal());
        Governance statement = govern.governance();
        if (statement instanceof Governance.SetPrivileges set) {
            new GrantStatement(catalog, rights, session).run(set);
            return Result.empty();
        }
        String action = statement instanceof Governance.SetRoles roles
                ? (roles.held() ? "grant" : "revoke")
                : CommandGate.words(statement);
        if (!dropsOwnToken(session.principal(), statement)) {
            catalog.guard().requireAdministrator(rights, "run " + action.toUpperCase(Locale.ROOT));
        }
        if (statement instanceof Governance.CreateUser create) {
            String token = catalog.accounts()
                    .createUser(create.name(), session.principal().workspace(), create.lifetime());
            return issued(session, action, create.name(), create.name(), token);
        }
        if (statement instanceof Governance.CreateToken create) {
            String token = catalog.accounts().createToken(create.user(), create.name(), create.lifetime());
            return issued(session, action, create.name() + " for " + create.user(), create.name(), token);
        }
        catalog.audit()
                .record(session.principal(), action, account(statement).orElseGet(() -> policy(session, statement)));
        return Result.empty();
    }

    /** A user cannot make tokens, which would outlive one that is meant to expire. */
    private static boolean dropsOwnToken(Principal principal, Governance statement) {
        return statement instanceof Governance.DropToken drop && drop.user().equalsIgnoreCase(principal.name());
    }

    /** Runs the statement if it is about accounts, and then says on what. */
    private Optional<String> account(Governance statement) {
        Accounts accounts = catalog.accounts();
        if (statement instanceof Governance.CreateWorkspace create) {
            accounts.createWorkspace(create.name(), create.ifNotExists());
            return Optional.of(create.name());
        }
        if (statement instanceof Governance.DropWorkspace drop) {
            accounts.dropWorkspace(drop.name(), drop.ifExists());
            return Optional.of(drop.name());
        }
        if (statement instanceof Governance.DropUser drop) {
            accounts.dropUser(drop.name(), drop.ifExists());
            return Optional.of(drop.name());
        }
        if (statement instanceof Governance.CreateRole create) {
            accounts.createRole(create.name(), create.ifNotExists());
            return Optional.of(create.name());
        }
        if (statement instanceof Governance.DropRole drop) {
            accounts.dropRole(drop.name(), drop.ifExists());
            return Optional.of(drop.name());
        }
        if (statement instanceof Governance.DropToken drop) {
            accounts.dropToken(drop.user(), drop.name(), drop.ifExists());
            return Optional.of(drop.name() + " for " + drop.user());
        }
        if (statement instanceof Governance.SetRoles set) {
            accounts.setRoles(set.roles(), set.members(), set.held());
            return Optional.of(String.join(", ", set.roles())
                    + (set.held() ? " to " : " from ")
                    + String.join(", ", set.members()));
        }
        return Optional.empty();
    }

    /** Runs a statement about a policy, and says on what. */
    private String policy(Session session, Governance statement) {
        Policies policies = catalog.policies();
        String workspace = session.principal().workspace();
        if (statement instanceof Governance.CreateRowFilter create) {
            Table table = catalog.reads().table(session, create.table());
            Set<String> columns = sql.get().policies().checkFilter(create.condition(), policies.schema(table));
            policies.createFilter(table, create.name(), create.grantee(), create.condition(), columns);
            return create.name() + " on " + table.name() + " for " + create.grantee();
        }
        if (statement instanceof Governance.DropRowFilter drop) {
            Table table = catalog.reads().table(session, drop.table());
            policies.dropFilter(table, drop.name(), drop.ifExists());
            return drop.name() + " on " + table.name();
        }
        if (statement instanceof Governance.Classify classify) {
            Table table = catalog.reads().table(session, classify.table());
            policies.classify(table, classify.column(), classify.classification());
            return table.name() + "." + classify.column() + " as " + classify.classification();
        }
        if (statement instanceof Governance.Declassify declassify) {
            Table table = catalog.reads().table(session, declassify.table());
            policies.declassify(table, declassify.column(), declassify.classification());
            return table.name() + "." + declassify.column()
                    + (declassify.classification() == null ? "" : " as " + declassify.classification());
        }
        if (statement instanceof Governance.CreateMask create) {
            sql.get().policies().checkMask(create.expression());
            policies.createMask(
                    workspace, create.name(), create.classification(), create.grantee(), create.expression());
            return create.name() + " on " + create.classification() + " for " + create.grantee();
        }
        Governance.DropMask drop = (Governance.DropMask) statement;
        policies.dropMask(workspace, drop.name(), drop.ifExists());
        return drop.name();
    }

    private Result issued(Session session, String action, String object, String name, String token) {
        catalog.audit().record(session.principal(), action, object);
        Rows rows = new Rows("name, token");
        rows.add(name, token);
        return Result.of(rows.build());
    }
}
