package io.streamhouse.server.roles;

import io.streamhouse.server.Platform;
import io.streamhouse.server.flink.JobManagerRole;
import io.streamhouse.server.flink.TaskManagerRole;
import io.streamhouse.server.fluss.CoordinatorRole;
import io.streamhouse.server.fluss.TabletRole;
import io.streamhouse.server.runtime.fluss.ZooKeeperRole;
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
            case SERVER -> Platform.start(context);

            case ZOOKEEPER -> ZooKeeperRole.start(context);
            case COORDINATOR -> CoordinatorRole.start(context);
            case TABLET -> TabletRole.start(context);

            case JOBMANAGER -> JobManagerRole.start(context);
            case TASKMANAGER -> TaskManagerRole.start(context);
        };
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
