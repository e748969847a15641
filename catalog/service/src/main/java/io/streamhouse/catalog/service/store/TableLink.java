package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;

/** The table that a policy is on. If a source drops it and makes another of that name, the policy goes over to that one. */
public record TableLink(long id, long sourceId, TableName name) {
    public static TableLink to(Table table) {
        return new TableLink(table.id(), table.sourceId(), table.name());
    }
}
