package io.streamhouse.catalog.service.store;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.table.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One fact about who may do what, as stored. The names of the kinds are stored too. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(AccessRecord.Workspace.class),
    @JsonSubTypes.Type(AccessRecord.User.class),
    @JsonSubTypes.Type(AccessRecord.Role.class),
    @JsonSubTypes.Type(AccessRecord.Membership.class),
    @JsonSubTypes.Type(AccessRecord.Token.class),
    @JsonSubTypes.Type(AccessRecord.Grant.class),
    @JsonSubTypes.Type(AccessRecord.Mask.class),
    @JsonSubTypes.Type(AccessRecord.RowFilter.class),
    @JsonSubTypes.Type(AccessRecord.Classification.class),
    @JsonSubTypes.Type(AccessRecord.Derivation.class)
})
public sealed interface AccessRecord {
    long id();

    /** A user or a role. The two share their names, over all workspaces. */
    sealed interface Grantee extends AccessRecord {
        String name();
    }

    /** One that goes with its user or role. */
    sealed interface OfGrantee extends AccessRecord {
        long grantee();
    }

    /** One that follows a table's name and columns. */
    sealed interface OfTable extends AccessRecord {
        TableLink table();

        Collection<ColumnLink> links();

        OfTable with(long nextId, TableLink nextTable, UnaryOperator<ColumnLink> change);

        default OfTable on(TableLink next) {
            return with(id(), next, UnaryOperator.identity());
        }

        /** The same, for that table as it now is. */
        default OfTable following(Table next) {
            return with(id(), table().following(next), column -> column.following(next));
        }
    }

    /** A workspace. */
    record Workspace(long id, String name) implements AccessRecord {}

    /** A user, whose requests are in that workspace unless they name another. */
    record User(long id, String name, String workspace) implements Grantee {}

    /** A role. */
    record Role(long id, String name) implements Grantee {}

    /** The grantee has the role. */
    record Membership(long id, long role, long grantee) implements OfGrantee {}

    /** A user's token, by its SHA-256. Tokens are random, so a slow hash would add nothing. */
    record Token(
            long id,
            long grantee,
            String name,
            String hash,
            long createdMicros,
            @Nullable Long expiresMicros) implements OfGrantee {}

    /** A privilege on all that is in the scope, now or later. */
    record Grant(long id, long grantee, Privilege privilege, Scope scope) implements OfGrantee {}

    /** What the grantee sees in place of each value that has the classification. */
    record Mask(long id, String workspace, String name, String classification, long grantee, String expression)
            implements OfGrantee {}

    /** The rows of a table that the grantee sees. The columns are by the names that the condition uses. */
    record RowFilter(
            long id, TableLink table, String name, long grantee, String condition, Map<String, ColumnLink> columns)
            implements OfGrantee, OfTable {
        @Override
        public Collection<ColumnLink> links() {
            return columns.values();
        }

        @Override
        public RowFilter with(long nextId, TableLink nextTable, UnaryOperator<ColumnLink> change) {
            Map<String, ColumnLink> moved = new HashMap<>(columns);
            moved.replaceAll((written, column) -> change.apply(column));
            return new RowFilter(nextId, nextTable, name, grantee, condition, moved);
        }
    }

    /** What each column of a continuous object's target is made from, by its id. */
    record Derivation(long id, long objectId, Map<Integer, Set<Origin>> columns) implements AccessRecord {}

    /** A column has the classification of that name. */
    record Classification(long id, TableLink table, ColumnLink column, String name) implements OfTable {
        @Override
        public Collection<ColumnLink> links() {
            return List.of(column);
        }

        @Override
        public Classification with(long nextId, TableLink nextTable, UnaryOperator<ColumnLink> change) {
            return new Classification(nextId, nextTable, change.apply(column), name);
        }
    }
}
