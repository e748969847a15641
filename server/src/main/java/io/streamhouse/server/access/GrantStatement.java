package io.streamhouse.server.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sql.syntax.Governance;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Runs one GRANT or REVOKE of privileges, which is for whoever manages the object. */
record GrantStatement(Catalog catalog, Rights rights, Session session) {
    private record Target(Scope scope, Predicate<Scope> isCoveredBy, String name) {}

    void run(Governance.SetPrivileges set) {
        if (set.level() == Governance.Level.TABLE && set.privileges().contains(Privilege.CREATE)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "CREATE is a privilege on a schema or a workspace",
                    "Write GRANT CREATE ON SCHEMA name.");
        }
        Target target = set.level() == Governance.Level.TABLE
                ? table(set.object())
                : container(set.level(), set.object().table());
        Set<Privilege> privileges = !set.privileges().isEmpty()
                ? set.privileges()
                : set.held() ? Set.of(Privilege.MANAGE) : EnumSet.allOf(Privilege.class);
        if (set.held()) {
            catalog.grants().grant(privileges, target.scope(), set.grantees());
        } else {
            catalog.grants().revoke(privileges, target.scope(), target.isCoveredBy(), set.grantees());
        }
        catalog.audit()
                .record(
                        session.principal(),
                        set.held() ? "grant" : "revoke",
                        privileges.stream().sorted().map(Privilege::name).collect(Collectors.joining(", ")) + " on "
                                + target.name() + (set.held() ? " to " : " from ") + String.join(", ", set.grantees()));
    }

    /** Whoever has a policy on a table could otherwise lift it by way of another user. */
    private Target table(TableReference reference) {
        Table table = catalog.reads().table(session, reference);
        if (!table.name().table().equalsIgnoreCase(reference.table())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "A grant is on all of a table's tiers",
                    "Name the table itself: " + table.name() + ".");
        }
        catalog.guard().require(rights, Privilege.MANAGE, table);
        catalog.guard().requireUnrestricted(rights, table, "grant it");
        String workspace = session.principal().workspace();
        return new Target(
                Scope.ofTable(workspace, table),
                scope -> scope.workspace().equals(workspace) && scope.has(table),
                table.name().toString());
    }

    private Target container(Governance.Level level, String name) {
        Principal principal = session.principal();
        Rights there = level == Governance.Level.WORKSPACE ? catalog.guard().rights(principal.in(name)) : rights;
        Scope scope =
                switch (level) {
                    case WORKSPACE -> Scope.ofWorkspace(name);
                    case SOURCE ->
                        Scope.of(catalog.sources()
                                .find(principal, name)
                                .filter(source -> catalog.guard().shows(rights, source))
                                .orElseThrow(() -> CommandGate.noSource(name)));
                    default ->
                        Scope.ofSchema(
                                catalog.schemas()
                                        .owner(principal, name)
                                        .filter(source -> catalog.guard().shows(rights, source))
                                        .orElseThrow(() -> new StreamhouseException(
                                                ErrorCode.SCHEMA_NOT_FOUND,
                                                "There is no schema " + name,
                                                "sys.schemas lists those that there are.")),
                                name.toLowerCase(Locale.ROOT));
                };
        String what = level.name().toLowerCase(Locale.ROOT) + " " + name;
        catalog.guard().require(there, Privilege.MANAGE, scope, what);
        there.tables()
                .filter(scope::has)
                .forEach(table -> catalog.guard().requireUnrestricted(there, table, "grant it"));
        return new Target(scope, wider -> wider.has(scope), what);
    }
}
