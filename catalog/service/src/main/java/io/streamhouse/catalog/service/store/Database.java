package io.streamhouse.catalog.service.store;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Where a catalog is stored. For one thread at a time, but for {@link #awaitCurrent}. */
interface Database extends AutoCloseable {
    /** Creates or migrates the tables as need be, and reads them all. */
    Image load(long urgency) throws SQLException;

    Map<String, String> notes(long tableId, String prefix) throws SQLException;

    /** Stores all or none. After a failure {@link #settle} is to be called before anything else. */
    void write(List<Edit.Write> writes) throws SQLException;

    /** Says whether the write that failed may have been stored all the same, so that the catalog must be loaded again. */
    boolean settle() throws SQLException;

    /** Returns at a moment when no other server can have changed the catalog. */
    void awaitCurrent();

    boolean isShared();

    /** What to do about a failure. */
    String advice();

    @Override
    void close() throws SQLException;
}
