package io.streamhouse.storage.lake;

import io.streamhouse.catalog.table.LakeTarget;

/** One open table format over one warehouse. Safe to share between threads. */
public interface Lake extends LakeReader {
    /** Reads where the table stands. Writes nothing: the first commit creates the table. */
    LakeTable open(LakeTarget target);

    /** Deletes every file of a retired table, in the warehouse and in its cold location. Can be repeated. */
    void purge(LakeTarget target);
}
