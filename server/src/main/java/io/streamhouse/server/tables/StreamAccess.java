package io.streamhouse.server.tables;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.server.streams.StreamLog;
import io.streamhouse.sql.write.EntryRows;
import io.streamhouse.sql.write.NativeTable;
import io.streamhouse.sql.write.Queries;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;

/** A stream that the catalog has resolved for one request of a principal. */
public final class StreamAccess {
    private final Catalog catalog;
    private final Principal principal;
    private final Table table;
    private final NativeTable definition;
    private final Queries queries;

    private final EntryRows rows;
    private boolean readable;
    private final Set<Privilege> writable = new HashSet<>();

    StreamAccess(Catalog catalog, Principal principal, Table table, NativeTable definition, Queries queries) {
        this.catalog = catalog;
        this.principal = principal;
        this.table = table;
        this.definition = definition;
        this.queries = queries;

        rows = new EntryRows(definition, queries);
    }

    public Table table() {
        return table;
    }

    /** Refuses unless the principal may see every entry as it is stored, since ids, counts and groups tell of them all. */
    public void requireReadable() {
        if (!readable) {
            Rights rights = catalog.guard().rights(principal);
            catalog.guard().requireUnrestricted(rights, table, "read it as a Redis stream");
            catalog.guard().admitRead(rights, table);
            readable = true;
        }
    }

    /** Refuses unless the principal may change where the stream's groups stand. */
    public void requireManageable() {
        catalog.guard().admitWrite(principal, table, Set.of(Privilege.MANAGE));
    }

    public void requireTrimmable() {
        requireWritable(Privilege.MANAGE);
    }

    private void requireWritable(Privilege needed) {
        if (!writable.contains(needed)) {
            catalog.guard().admitWrite(principal, table, Set.of(needed));
            catalog.objects().requireWritable(principal, table);
            writable.add(needed);
        }
    }

    /** Makes rows to append now, while nobody waits for it. They are made again if the stream is altered before its turn. */
    public <T> Function<StreamLog, T> prepare(Function<EntryRows, T> make) {
        requireWritable(Privilege.INSERT);
        T made = make.apply(rows);
        return log -> log.table().equals(definition) ? made : make.apply(new EntryRows(log.table(), queries));
    }

    public StreamhouseException dropped() {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_FOUND, table.name() + " has just been dropped", "Nothing was written.");
    }
}
