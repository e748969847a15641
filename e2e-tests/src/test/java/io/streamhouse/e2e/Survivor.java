package io.streamhouse.e2e;

/** Objects that {@link ViewsIT} takes through its {@code kill -9}, so that they need no crash of their own. */
interface Survivor {
    /** pgbench is changing the tables of the source, which is the current schema. The schema {@code reports} is dropped with CASCADE. */
    void create(Replica bank);

    /** The server is back, the load has ended, and the source is synced. */
    void check(Replica bank);
}
