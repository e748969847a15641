package io.streamhouse.storage.hot;

import io.streamhouse.storage.row.Version;
import org.jspecify.annotations.Nullable;

/** Writes to one hot table, in order, from one thread. A call blocks while too much is in flight. */
public interface HotWriter {
    /** Takes one offset if the key was absent, and otherwise two. */
    void upsert(Version version);

    /** Takes one offset. If the key was absent it may take none, or one without a record. */
    void delete(@Nullable Object[] row);

    /**
     * Waits until every write so far is durable and can be read. Other tables' writes go on meanwhile.
     *
     * @return the offset after this writer's last write, or the table's end if there has been none
     * @throws RuntimeException if any write failed; the writer is then of no more use
     */
    long flush();
}
