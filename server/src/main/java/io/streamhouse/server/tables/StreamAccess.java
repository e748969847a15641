package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.sql.write.EntryRows;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.sql.write.Queries;
import java.util.function.Function;

/** A stream that the catalog has resolved for one request of a principal. */
public final class StreamAccess {
    private final Table table;
    private final NativeTable definition;
    private final Queries queries;
    private final Runnable checkWritable;
    private final EntryRows rows;
    private boolean writable;

    StreamAccess(Table table, NativeTable definition, Queries queries, Runnable checkWritable) {
        this.table = table;
        this.definition = definition;
        this.queries = queries;
        this.checkWritable = checkWritable;
        rows = new EntryRows(definition, queries);
    }

    public Table table() {
        return table;
    }

    /** Refuses unless the principal may append and trim. */
    public void requireWritable() {
        if (!writable) {
            checkWritable.run();
            writable = true;
        }
    }

    /** Makes rows to append now, while nobody waits for it. They are made again if the stream is altered before its turn. */
    public <T> Function<StreamLog, T> prepare(Function<EntryRows, T> make) {
        requireWritable();
        T made = make.apply(rows);
        return log -> log.table().equals(definition) ? made : make.apply(new EntryRows(log.table(), queries));
    }

    public StreamhouseException dropped() {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_FOUND, table.name() + " has just been dropped", "Nothing was written.");
    }
}
