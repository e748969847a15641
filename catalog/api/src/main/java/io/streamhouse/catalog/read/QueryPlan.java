package io.streamhouse.catalog.read;

import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;

/** The read plans of one query, at one cut per source. Their lake snapshots are kept until this is closed. */
public interface QueryPlan extends AutoCloseable {
    /** One for each reference, in the order given. */
    List<ReadPlan> tables();

    /** One for each request, in the order given. */
    default List<HistoryPlan> histories() {
        return List.of();
    }

    /** What the principal may see of one of the planned tables, in the schema of its plan. */
    default Policy policy(Table table, TableSchema schema) {
        return Policy.NONE;
    }

    @Override
    void close();
}
