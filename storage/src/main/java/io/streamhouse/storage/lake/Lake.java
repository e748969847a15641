package io.streamhouse.storage.lake;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeTarget;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** One open table format over one warehouse. Safe to share between threads. */
public interface Lake extends LakeReader {
    /** Reads where the table stands. Writes nothing: the first commit creates the table. */
    LakeTable open(LakeTarget target);

    /** Deletes every file of a retired table, in the warehouse and in its cold location. Can be repeated. */
    void purge(LakeTarget target);

    /** Gives a snapshot's rows, in no order and in bounded memory, each with the time of its commit. */
    void read(LakeTarget target, LakeSnapshot snapshot, ObjLongConsumer<@Nullable Object[]> rows);
}
