package io.streamhouse.catalog.read;

import java.util.List;

/** The read plans of one query, at one cut per source. Their lake snapshots are kept until this is closed. */
public interface QueryPlan extends AutoCloseable {
    /** One for each reference, in the order given. */
    List<ReadPlan> tables();

    @Override
    void close();
}
