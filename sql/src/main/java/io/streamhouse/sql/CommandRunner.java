package io.streamhouse.sql;

import io.streamhouse.catalog.read.Session;
import io.streamhouse.sql.syntax.Command;

/** Runs the statements that change the catalog or wait on it. Safe to share between threads. */
public interface CommandRunner {
    /** Runs on the caller's thread. A command that waits watches the cancellation; there is no other time limit. */
    Result run(Session session, Command command, Cancellation cancellation);
}
