package io.streamhouse.catalog.read;

import io.streamhouse.catalog.history.HistoryPlan;
import java.util.List;

/** The read plans of one query, at one cut per source. Their lake snapshots are kept until this is closed. */
public interface QueryPlan extends AutoCloseable {
    /** One for each reference, in the order given. */
    List<ReadPlan> tables();

    /** One for each request, in the order given. */
    default List<HistoryPlan> histories() {
        return List.of();
    }

    @Override
    void close();
}
