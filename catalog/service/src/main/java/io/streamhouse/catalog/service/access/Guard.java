package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import java.time.Clock;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Decides each request by the catalog as it is now, and records what it decides. Safe to share between threads. */
public final class Guard {
    private static final String ASK =
            "An administrator, or whoever manages it, can grant that. sys.grants shows what you have.";

    private final CatalogStore store;
    private final Clock clock;
    private final Audit audit;

    public Guard(CatalogStore store, Clock clock, Audit audit) {
        this.store = store;
        this.clock = clock;
        this.audit = audit;
    }

    /** Fails if the principal's token has ended since it connected, or the workspace is not open to it. */
    public Rights rights(Principal principal) {
        Image image = store.image();
        Access access = image.access();
        AccessRecord.User user = access.grantee(principal.name())
                .flatMap(grantee -> access.get(grantee.id(), AccessRecord.User.class))
                .filter(any -> principal.token() == 0
                        || access.get(principal.token(), AccessRecord.Token.class)
                                .filter(token -> Accounts.isValid(token, clock))
                                .isPresent())
                .orElseThrow(() -> refusal(
                        principal,
                        "connect",
                        principal.workspace(),
                        new StreamhouseException(
                                ErrorCode.UNAUTHENTICATED,
                                "The token has expired or been revoked",
                                "Connect again, with another.")));
        Rights rights = new Rights(image, principal, access.identities(user.id()), audit);
        // A system function is checked where there are no tables.
        boolean nowhere = principal.workspace().equals(ContinuousObject.EVERY_WORKSPACE) && rights.isAdministrator();
        if ((access.workspace(principal.workspace()).isEmpty() && !nowhere)
                || !(user.workspace().equals(principal.workspace()) || rights.isInvited())) {
            throw refusal(
                    principal,
                    "connect",
                    principal.workspace(),
                    new StreamhouseException(
                            ErrorCode.NOT_FOUND,
                            principal.name() + " has no workspace " + principal.workspace(),
                            "Use the workspace " + user.workspace() + ", where sys.workspaces lists the others."));
        }
        return rights;
    }

    /** Whether it is held to a user's share of the server. Administrators, jobs and the server itself are not. */
    public boolean hasShare(Principal principal) {
        Access access = store.image().access();
        return principal.job() == 0
                && access.grantee(principal.name())
                        .filter(user -> !access.identities(user.id()).contains(Access.ADMINISTRATOR.id()))
                        .isPresent();
    }

    public void require(Rights rights, Privilege privilege, Table table) {
        if (!rights.has(privilege, table)) {
            throw lacking(rights, privilege, table.name().toString());
        }
    }

    /** {@code what} names the workspace, source or schema. */
    public void require(Rights rights, Privilege privilege, Scope scope, String what) {
        if (!rights.has(privilege, scope)) {
            throw lacking(rights, privilege, what);
        }
    }

    public void requireManages(Rights rights, ContinuousObject object) {
        if (!rights.manages(object)) {
            throw lacking(rights, Privilege.MANAGE, "the " + object);
        }
    }

    public void requireOnWorkspace(Rights rights, Privilege privilege) {
        String name = rights.principal().workspace();
        require(rights, privilege, Scope.ofWorkspace(name), "workspace " + name);
    }

    /** Refuses the options of a table that would have the server write where the user says. */
    public void requireOwnPlaces(Rights rights, Map<String, String> options) {
        if (options.containsKey("cold_location")) {
            requireAdministrator(rights, "set cold_location");
        }
    }

    /** {@code what} completes "Only an administrator may". */
    public void requireAdministrator(Rights rights, String what) {
        if (!rights.isAdministrator()) {
            throw refusal(
                    rights.principal(),
                    "administer",
                    what,
                    new StreamhouseException(
                            ErrorCode.PERMISSION_DENIED, "Only an administrator may " + what, "Ask one to do it."));
        }
    }

    /** For what would show or change rows and values that a policy hides. {@code what} completes "so it may not". */
    public void requireUnrestricted(Rights rights, Table table, String what) {
        if (rights.isRestricted(table)) {
            throw restricted(rights.principal(), table, what);
        }
    }

    public StreamhouseException restricted(Principal principal, Table table, String what) {
        return refusal(
                principal,
                what,
                table.name().toString(),
                new StreamhouseException(
                        ErrorCode.PERMISSION_DENIED,
                        principal.name() + " has a row filter or a mask on " + table.name() + ", and so may not "
                                + what,
                        "Queries apply them, also from Flink and Trino."));
    }

    /** Lets a change of the table's rows go ahead, and records it. An append to a stream meets no row that is there. */
    public void admitWrite(Principal principal, Table table, Set<Privilege> needed) {
        Rights rights = rights(principal);
        needed.stream().sorted().forEach(privilege -> require(rights, privilege, table));
        Generation generation = table.generation();
        if (!(needed.equals(Set.of(Privilege.INSERT))
                && generation != null
                && generation.schema().isStream())) {
            requireUnrestricted(rights, table, "change it");
        }
        audit.count(principal, "write", table.name().toString(), null);
    }

    /** Lets a read go ahead, and records it. */
    public void admitRead(Rights rights, Table table) {
        require(rights, Privilege.SELECT, table);
        audit.count(rights.principal(), "read", table.name().toString(), null);
    }

    /** Records the refusal, and gives it back to be thrown. */
    public StreamhouseException refusal(Principal principal, String action, String object, StreamhouseException why) {
        audit.count(principal, action, object, why.getMessage());
        return why;
    }

    /** Records that the principal has asked for a table that is hidden from it, if any of those so named is. */
    public void noteHidden(Principal principal, Predicate<TableName> asked) {
        Rights rights = rights(principal);
        rights.image()
                .tablesIn(principal.workspace())
                .filter(table -> asked.test(table.name()) && !rights.sees(table))
                .forEach(table -> noteHidden(principal, table.name().toString()));
    }

    /** Records that the principal has asked for something that exists, and is told that it does not. */
    public void noteHidden(Principal principal, String object) {
        audit.count(principal, "see", object, "It is hidden from " + principal.name());
    }

    /** Whether the principal may know of the source or native schema that it has asked for. If not, that is recorded. */
    public boolean shows(Rights rights, SourceRecord source) {
        if (!rights.sees(source)) {
            noteHidden(rights.principal(), source.name());
        }
        return rights.sees(source);
    }

    private StreamhouseException lacking(Rights rights, Privilege privilege, String what) {
        Principal principal = rights.principal();
        return refusal(
                principal,
                privilege == Privilege.SELECT ? "read" : privilege.name().toLowerCase(Locale.ROOT),
                what,
                new StreamhouseException(
                        ErrorCode.PERMISSION_DENIED,
                        principal.name() + " does not have " + privilege + " on " + what,
                        ASK));
    }
}
