package io.streamhouse.server.roles;

/** A role that has started. One that cannot go on ends the process with a status other than 0, so that it is started again. */
public interface Role extends AutoCloseable {
    /** Whether it does its work now. Probes ask this, so it must not block. */
    boolean isReady();

    @Override
    void close();
}
