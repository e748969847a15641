package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table that a policy is on. If a source drops it and makes another of that name, the policy goes over to that one.
 *
 * @param formerColumns while the policy is on its way to another table, the names of the columns of the one that it left
 * @param doubt null unless the policy was put here without knowing that it belongs here
 */
public record TableLink(
        long id,
        long sourceId,
        TableName name,
        @Nullable List<String> formerColumns,
        @Nullable Doubt doubt) {
    /**
     * What the policy's table or column may once have been.
     *
     * @param missing the table whose going raised the doubt, which the source's log may yet explain
     */
    public record Doubt(String reason, @Nullable TableName missing) {}

    public static TableLink to(Table table) {
        return new TableLink(table.id(), table.sourceId(), table.name(), null, null);
    }

    TableLink following(Table next) {
        return new TableLink(next.id(), sourceId, next.name(), next.generation() == null ? formerColumns : null, doubt);
    }

    public TableLink waitingFor(TableName next) {
        return new TableLink(0, sourceId, next, formerColumns, doubt);
    }

    public TableLink withFormerColumns(@Nullable List<String> names) {
        return new TableLink(id, sourceId, name, names, doubt);
    }

    public TableLink withDoubt(@Nullable Doubt next) {
        return new TableLink(id, sourceId, name, formerColumns, next);
    }
}
