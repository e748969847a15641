package io.streamhouse.catalog.service.access;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.store.Access;
import io.streamhouse.catalog.service.store.AccessRecord;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.Scope;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one principal may do, by the catalog as it was at one moment. Immutable. */
public final class Rights {
    private final Image image;
    private final Principal principal;
    private final Audit audit;
    private final Set<Long> identities;
    private final List<AccessRecord.Grant> grants;

    /** {@code identities} are the ids of the user and its roles. */
    Rights(Image image, Principal principal, Set<Long> identities, Audit audit) {
        this.image = image;
        this.audit = audit;
        this.principal = principal;
        this.identities = identities;
        grants = held(AccessRecord.Grant.class)
                .filter(grant -> grant.scope().workspace().equals(principal.workspace()))
                .toList();
    }

    public Image image() {
        return image;
    }

    public Principal principal() {
        return principal;
    }

    public boolean isAdministrator() {
        return identities.contains(Access.ADMINISTRATOR.id());
    }

    /** Whether that is the user, or one of its roles. */
    boolean actsAs(long granteeId) {
        return identities.contains(granteeId);
    }

    /** A grant to everyone lets in no user of another workspace. */
    boolean isInvited() {
        return isAdministrator() || grants.stream().anyMatch(grant -> grant.grantee() != Access.PUBLIC.id());
    }

    public boolean has(Privilege privilege, Table table) {
        return any(table, grant -> gives(grant, privilege));
    }

    /** For a workspace, a source or a schema. */
    public boolean has(Privilege privilege, Scope scope) {
        return isAdministrator()
                || grants.stream()
                        .anyMatch(grant ->
                                gives(grant, privilege) && grant.scope().has(scope));
    }

    /** Whether it may know that the table exists, and what columns it has. */
    public boolean sees(Table table) {
        return any(table, grant -> grant.privilege() != Privilege.CREATE);
    }

    public boolean sees(SourceRecord source) {
        return source.workspace().equals(principal.workspace())
                && (isAdministrator()
                        || grants.stream()
                                .anyMatch(grant -> grant.scope().sourceId() == 0
                                        || grant.scope().sourceId() == source.id()));
    }

    /** Anyone may call a function. Other objects show to those who manage them, or see the table that they keep. */
    public boolean sees(ContinuousObject object) {
        if (!List.of(principal.workspace(), ContinuousObject.EVERY_WORKSPACE).contains(object.workspace())) {
            return false;
        }
        return object.kind() == ContinuousObject.Kind.FUNCTION
                || manages(object)
                || kept(object).filter(this::sees).isPresent();
    }

    public boolean manages(ContinuousObject object) {
        return isAdministrator()
                || (object.workspace().equals(principal.workspace())
                        && (object.owner().equals(principal.name())
                                || has(Privilege.MANAGE, Scope.ofWorkspace(principal.workspace()))
                                || kept(object)
                                        .filter(table -> has(Privilege.MANAGE, table))
                                        .isPresent()));
    }

    /** In no order. */
    public Stream<Table> tables() {
        return tables(image);
    }

    /** Those that it sees now, as they were in an earlier image. */
    public Stream<Table> tables(Image earlier) {
        return earlier.tablesIn(principal.workspace()).filter(this::sees);
    }

    /** Whether it may see the stored rows as they are, and what is counted of them. */
    public boolean seesAllOf(Table table) {
        return has(Privilege.SELECT, table) && !isRestricted(table);
    }

    public boolean isRestricted(Table table) {
        Generation generation = table.generation();
        return !isExempt(table)
                && (filters(table).findAny().isPresent()
                        || (generation != null
                                && !masks(table, generation.schema()).isEmpty()));
    }

    /** The policy for reading the table's rows in one of its schemas. */
    public Policy policy(Table table, TableSchema schema) {
        if (isExempt(table)) {
            return Policy.NONE;
        }
        List<Policy.Filter> filters =
                filters(table).map(filter -> resolved(filter, table, schema)).toList();
        Map<Integer, String> masks = masks(table, schema);
        if (filters.isEmpty() && masks.isEmpty()) {
            return Policy.NONE;
        }
        Set<String> roles = identities.stream()
                .flatMap(id -> image.access().get(id, AccessRecord.Role.class).stream())
                .map(AccessRecord.Role::name)
                .collect(Collectors.toSet());
        return new Policy(principal.name(), roles, filters, masks);
    }

    private Stream<AccessRecord.RowFilter> filters(Table table) {
        return held(AccessRecord.RowFilter.class)
                .filter(filter -> filter.table().id() == table.id());
    }

    private Policy.Filter resolved(AccessRecord.RowFilter filter, Table table, TableSchema schema) {
        if (filter.table().doubt() != null) {
            throw unusable(filter, table, "may or may not fit " + table.name() + " since its source changed");
        }
        Map<String, Integer> ids = new TreeMap<>();
        filter.columns()
                .forEach((written, link) -> ids.put(
                        written,
                        link.in(schema)
                                .orElseThrow(() -> unusable(
                                        filter,
                                        table,
                                        "needs the column " + link.name() + ", which " + table.name()
                                                + " does not have"))
                                .id()));
        return new Policy.Filter(filter.condition(), ids);
    }

    private StreamhouseException unusable(AccessRecord.RowFilter filter, Table table, String why) {
        String message = "The row filter " + filter.name() + " " + why;
        audit.count(principal, "read", table.name().toString(), message);
        return new StreamhouseException(
                ErrorCode.PERMISSION_DENIED, message, "An administrator can drop the filter and create it anew.");
    }

    /** Two different masks on one column could together tell more than either, so then it shows NULL. */
    private Map<Integer, String> masks(Table table, TableSchema schema) {
        List<AccessRecord.Mask> own = held(AccessRecord.Mask.class)
                .filter(mask -> mask.workspace().equals(principal.workspace()))
                .toList();
        Map<Integer, String> masks = new TreeMap<>();
        if (!own.isEmpty()) {
            new Classified(image)
                    .of(table, schema)
                    .forEach((id, names) -> own.stream()
                            .filter(mask -> names.contains(mask.classification()))
                            .forEach(mask -> masks.merge(
                                    id, mask.expression(), (one, other) -> one.equals(other) ? one : "NULL")));
        }
        return masks;
    }

    private <T extends AccessRecord.OfGrantee> Stream<T> held(Class<T> kind) {
        return identities.stream()
                .flatMap(id -> image.access().of(id, kind))
                .sorted(Comparator.comparingLong(AccessRecord::id));
    }

    /** A table that has been dropped has lost its policies, so it is nobody's, even at a moment that still has it. */
    private boolean any(Table table, Predicate<AccessRecord.Grant> test) {
        return isExempt(table)
                || (image.tables().containsKey(table.id())
                        && image.sourceOf(table).workspace().equals(principal.workspace())
                        && grants.stream()
                                .anyMatch(grant ->
                                        test.test(grant) && grant.scope().has(table)));
    }

    /** A job must read and write the table that it keeps as it is. */
    private boolean isExempt(Table table) {
        ContinuousObject job = image.objects().get(principal.job());
        return isAdministrator() || (job != null && job.keeps(table.id()));
    }

    private Optional<Table> kept(ContinuousObject object) {
        return Optional.ofNullable(image.tables().get(object.target()))
                .map(TableRecord::table)
                .filter(table -> object.keeps(table.id()));
    }

    private static boolean gives(AccessRecord.Grant grant, Privilege privilege) {
        return grant.privilege() == privilege || grant.privilege() == Privilege.MANAGE;
    }
}
