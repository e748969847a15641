package io.streamhouse.server.roles;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.Locale;

/** The roles that {@code streamhouse run} takes. */
public enum RoleName {
    SERVER,
    ZOOKEEPER,
    COORDINATOR,
    TABLET,
    JOBMANAGER,
    TASKMANAGER;

    /** Checks its settings first. It may then wait, for as long as it takes, for the roles that it needs. */
    Role start(RoleContext context) throws Exception {
        return switch (this) {
            case SERVER -> throw missing();

            case ZOOKEEPER -> throw missing();
            case COORDINATOR -> throw missing();
            case TABLET -> throw missing();

            case JOBMANAGER -> throw missing();
            case TASKMANAGER -> throw missing();
        };
    }

    private StreamhouseException missing() {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION, "This build has no role " + this, "Use streamhouse start.");
    }

    /** The server has more than its health on the first port, and so listens there itself. */
    boolean servesHealth() {
        return this == SERVER;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
