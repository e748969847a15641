package io.streamhouse.sql.write;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.Result;

/** Runs the queries of one write, at the latest cuts. It closes each result before it asks for the next. */
public interface Queries {
    Result open(String query);

    /** A name that stays a name in a query. */
    static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String quoted(TableName name) {
        return quoted(name.schema()) + "." + quoted(name.table());
    }
}
