package io.streamhouse.benchmarks.peers;

import io.streamhouse.sandbox.Postgres;

/** Data in Postgres, and the transactions that change it. */
interface Workload {
    /** Each call of {@code change} updates this many rows, beside those that it inserts and deletes. */
    int UPDATES_PER_TRANSACTION = 3;

    /**
     * Makes the tables, and the function {@code change(n bigint)}, which does the work of transaction n and returns how many
     * rows it changed.
     */
    void create(Postgres postgres, String database);

    /** Starts the steady load. {@code rate} is pgbench's; a workload with heavier transactions offers fewer. */
    Load load(Source source, int rate);

    /** A query whose answer no whole transaction changes. */
    String invariant();
}
