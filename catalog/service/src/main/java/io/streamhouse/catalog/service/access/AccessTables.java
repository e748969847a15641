package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.system.Rows;
import io.streamhouse.catalog.service.system.SystemTables;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The system tables about access. An administrator sees all of each, and any other user what concerns that user. */
public final class AccessTables {
    private AccessTables() {}

    public static void register(SystemTables tables, Audit audit) {
        tables.registerScoped("workspaces", AccessTables::workspaces);
        tables.registerScoped("session", AccessTables::session);
        tables.registerScoped("users", AccessTables::users);
        tables.registerScoped("roles", AccessTables::roles);
        tables.registerScoped("tokens", AccessTables::tokens);
        tables.registerScoped("grants", AccessTables::grants);
        tables.registerScoped("policies", AccessTables::policies);
        tables.registerScoped("classifications", AccessTables::classifications);
        tables.registerScoped("lineage", LineageTable::read);
        tables.registerScoped("audit", audit::table);
    }

    private static SystemTable workspaces(Rights rights) {
        Access access = rights.image().access();
        Set<String> open = Stream.concat(
                        access.all(AccessRecord.User.class)
                                .filter(user -> rights.actsAs(user.id()))
                                .map(AccessRecord.User::workspace),
                        access.all(AccessRecord.Grant.class)
                                .filter(grant ->
                                        rights.actsAs(grant.grantee()) && grant.grantee() != Access.PUBLIC.id())
                                .map(grant -> grant.scope().workspace()))
                .collect(Collectors.toSet());
        Rows rows = new Rows("name, in_use BOOLEAN");
        access.all(AccessRecord.Workspace.class)
                .map(AccessRecord.Workspace::name)
                .filter(name -> rights.isAdministrator() || open.contains(name))
                .sorted()
                .forEach(name -> rows.add(name, name.equals(rights.principal().workspace())));
        return rows.build();
    }

    private static SystemTable session(Rights rights) {
        Rows rows = new Rows("user_name, workspace, administrator BOOLEAN, may_create BOOLEAN");
        String workspace = rights.principal().workspace();
        rows.add(
                rights.principal().name(),
                workspace,
                rights.isAdministrator(),
                rights.has(Privilege.CREATE, Scope.ofWorkspace(workspace)));
        return rows.build();
    }

    private static SystemTable users(Rights rights) {
        Access access = rights.image().access();
        Rows rows = new Rows("name, workspace, administrator BOOLEAN");
        access.all(AccessRecord.User.class)
                .filter(user -> concerns(rights, user.id()))
                .forEach(user -> rows.add(
                        user.name(),
                        user.workspace(),
                        access.identities(user.id()).contains(Access.ADMINISTRATOR.id())));
        return rows.build();
    }

    /** A role without members has a row too. */
    private static SystemTable roles(Rights rights) {
        Access access = rights.image().access();
        Map<Long, List<AccessRecord.Membership>> members = access.all(AccessRecord.Membership.class)
                .filter(each -> concerns(rights, each.grantee()))
                .collect(Collectors.groupingBy(AccessRecord.Membership::role));
        Rows rows = new Rows("name, member");
        access.all(AccessRecord.Role.class)
                .filter(role -> concerns(rights, role.id()))
                .forEach(role -> {
                    List<AccessRecord.Membership> own = members.getOrDefault(role.id(), List.of());
                    own.forEach(each -> rows.add(role.name(), access.nameOf(each.grantee())));
                    if (own.isEmpty()) {
                        rows.add(role.name(), null);
                    }
                });
        return rows.build();
    }

    private static SystemTable tokens(Rights rights) {
        Access access = rights.image().access();
        Rows rows = new Rows("user_name, name, created_at TIMESTAMPTZ, expires_at TIMESTAMPTZ");
        access.all(AccessRecord.Token.class)
                .filter(token -> concerns(rights, token.grantee()))
                .forEach(token -> rows.add(
                        access.nameOf(token.grantee()), token.name(), token.createdMicros(), token.expiresMicros()));
        return rows.build();
    }

    private static SystemTable grants(Rights rights) {
        Image image = rights.image();
        Rows rows = new Rows("grantee, privilege, object");
        image.access()
                .all(AccessRecord.Grant.class)
                .filter(grant ->
                        grant.scope().workspace().equals(rights.principal().workspace()))
                .filter(grant -> concerns(rights, grant.grantee())
                        || Origins.table(image, grant.scope().tableId())
                                .map(table -> rights.has(Privilege.MANAGE, table))
                                .orElseGet(() -> rights.has(Privilege.MANAGE, grant.scope())))
                .forEach(grant -> rows.add(
                        image.access().nameOf(grant.grantee()),
                        grant.privilege().name(),
                        Grants.describe(image, grant.scope())));
        return rows.build();
    }

    /** An expression may name values that its own policy hides, so only an administrator sees it. */
    private static SystemTable policies(Rights rights) {
        Image image = rights.image();
        Access access = image.access();
        Rows rows = new Rows("kind, name, object, grantee, expression");
        access.all(AccessRecord.RowFilter.class)
                .filter(filter -> concerns(rights, filter.grantee()))
                .filter(filter -> Origins.table(image, filter.table().id())
                        .filter(table -> image.sourceOf(table)
                                        .workspace()
                                        .equals(rights.principal().workspace())
                                && rights.sees(table))
                        .isPresent())
                .forEach(filter -> rows.add(
                        "row filter",
                        filter.name(),
                        filter.table().name().toString(),
                        access.nameOf(filter.grantee()),
                        rights.isAdministrator() ? filter.condition() : null));
        access.all(AccessRecord.Mask.class)
                .filter(mask -> concerns(rights, mask.grantee())
                        && mask.workspace().equals(rights.principal().workspace()))
                .forEach(mask -> rows.add(
                        "mask",
                        mask.name(),
                        mask.classification(),
                        access.nameOf(mask.grantee()),
                        rights.isAdministrator() ? mask.expression() : null));
        return rows.build();
    }

    private static SystemTable classifications(Rights rights) {
        Classified classified = new Classified(rights.image());
        Rows rows = new Rows("schema_name, table_name, column_name, classification, inherited BOOLEAN");
        rights.tables().sorted(SystemTables.BY_NAME).forEach(table -> {
            Generation generation = table.generation();
            if (generation != null) {
                TableSchema schema = generation.schema();
                classified
                        .of(table, schema)
                        .forEach((id, names) -> names.forEach(name -> rows.add(
                                table.name().schema(),
                                table.name().table(),
                                schema.columns().get(schema.indexOf(id)).name(),
                                name,
                                !classified.own(table.id(), id).contains(name))));
            }
        });
        return rows.build();
    }

    private static boolean concerns(Rights rights, long granteeId) {
        return rights.isAdministrator() || rights.actsAs(granteeId);
    }
}
