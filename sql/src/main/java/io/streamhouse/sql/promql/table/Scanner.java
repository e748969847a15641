package io.streamhouse.sql.promql.table;

import java.sql.ResultSet;
import java.sql.SQLException;

/** Runs one SQL query for a session. */
public interface Scanner {
    /** Takes the row that the result stands on. */
    interface Rows {
        void take(ResultSet row) throws SQLException;
    }

    void scan(String query, Rows rows);
}
