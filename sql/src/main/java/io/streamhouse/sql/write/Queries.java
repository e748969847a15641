package io.streamhouse.sql.write;

import io.streamhouse.sql.Result;

/** Runs the queries of one write, at the latest cuts. It closes each result before it asks for the next. */
public interface Queries {
    Result open(String query);
}
