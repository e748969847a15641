package io.streamhouse.sql;

import io.streamhouse.catalog.read.Session;

/** Changes the text of each query before anything checks it. Safe to share between threads. */
public interface QueryRewriter {
    String rewrite(Session session, String query);
}
