package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Edit;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The rules of privileges. The caller has checked who asks. */
public final class Grants {
    private final CatalogStore store;

    public Grants(CatalogStore store) {
        this.store = store;
    }

    /** Makes whoever creates a thing its manager. An administrator needs no grant. */
    public static void giveToCreator(Edit edit, Principal creator, Scope scope) {
        Access access = edit.before().access();
        access.grantee(creator.name())
                .filter(user -> !access.identities(user.id()).contains(Access.ADMINISTRATOR.id()))
                .filter(user -> access.of(user.id(), AccessRecord.Grant.class)
                        .noneMatch(grant -> grant.privilege() == Privilege.MANAGE
                                && grant.scope().has(scope)))
                .ifPresent(user -> give(edit, user, Privilege.MANAGE, scope));
    }

    /** For a table that has just been made, while its name is still held. */
    public void giveToCreator(Principal creator, TableName name) {
        store.update(edit -> edit.before()
                .tablesIn(creator.workspace())
                .filter(table -> table.name().equals(name))
                .forEach(table -> giveToCreator(edit, creator, Scope.ofTable(creator.workspace(), table))));
    }

    public void grant(Set<Privilege> privileges, Scope scope, List<String> grantees) {
        store.update(edit -> {
            if (!AccessEdits.exists(edit.before(), scope)) {
                throw new StreamhouseException(
                        ErrorCode.NOT_FOUND, "What the grant is on has just been dropped", "Nothing was granted.");
            }
            for (String name : grantees) {
                AccessRecord.Grantee grantee = Named.grantee(edit.before().access(), name);
                privileges.stream().sorted().forEach(privilege -> give(edit, grantee, privilege, scope));
            }
        });
    }

    /**
     * Fails, and changes nothing, if another of the grantee's own grants would go on giving the same.
     *
     * @param covers whether a grant's scope includes this one
     */
    public void revoke(Set<Privilege> privileges, Scope scope, Predicate<Scope> covers, List<String> grantees) {
        store.update(edit -> {
            Access access = edit.before().access();
            for (String name : grantees) {
                AccessRecord.Grantee grantee = Named.grantee(access, name);
                for (AccessRecord.Grant grant :
                        access.of(grantee.id(), AccessRecord.Grant.class).toList()) {
                    boolean named = privileges.contains(grant.privilege());
                    if (named && grant.scope().equals(scope)) {
                        edit.remove(grant);
                    } else if ((named || grant.privilege() == Privilege.MANAGE) && covers.test(grant.scope())) {
                        throw new StreamhouseException(
                                ErrorCode.INVALID_REQUEST,
                                grantee.name() + " would still have that through " + grant.privilege() + " on "
                                        + describe(edit.before(), grant.scope()),
                                "Revoke that, and grant what is to stay.");
                    }
                }
            }
        });
    }

    /** As a statement names it. */
    static String describe(Image image, Scope scope) {
        SourceRecord source = image.sources().get(scope.sourceId());
        TableRecord table = image.tables().get(scope.tableId());
        if (table != null) {
            return "TABLE " + table.table().name();
        }
        if (source == null) {
            return "WORKSPACE " + scope.workspace();
        }
        return scope.schema() != null
                ? "SCHEMA " + scope.schema()
                : (source.isNative() ? "SCHEMA " : "SOURCE ") + source.name();
    }

    private static void give(Edit edit, AccessRecord.Grantee grantee, Privilege privilege, Scope scope) {
        if (edit.after()
                .access()
                .of(grantee.id(), AccessRecord.Grant.class)
                .noneMatch(
                        grant -> grant.privilege() == privilege && grant.scope().equals(scope))) {
            edit.put(new AccessRecord.Grant(edit.nextId(), grantee.id(), privilege, scope));
        }
    }
}
