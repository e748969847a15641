package io.streamhouse.server.flink;

import static java.util.Objects.requireNonNull;

import io.streamhouse.server.roles.Role;
import io.streamhouse.server.roles.RoleContext;
import io.streamhouse.server.runtime.FatalErrors;
import io.streamhouse.server.runtime.flink.EmbeddedFlink;
import io.streamhouse.server.runtime.flink.FlinkShutdownHooks;
import java.util.concurrent.Executor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.blob.BlobUtils;
import org.apache.flink.runtime.entrypoint.ClusterEntrypointException;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.highavailability.HighAvailabilityServices;
import org.apache.flink.runtime.highavailability.JobResultStore;
import org.apache.flink.runtime.highavailability.zookeeper.ZooKeeperLeaderElectionHaServices;
import org.apache.flink.runtime.jobmanager.ExecutionPlanStore;
import org.apache.flink.runtime.rpc.RpcSystemUtils;
import org.apache.flink.runtime.util.ZooKeeperUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job manager of Flink's session cluster. One leads, and the others are ready to recover its jobs from ZooKeeper and the storage. */
public final class JobManagerRole implements Role {
    private static final Logger LOG = LoggerFactory.getLogger(JobManagerRole.class);

    private final FatalErrors fatal = new FatalErrors("Flink's job manager");
    private final Entrypoint entrypoint;

    private JobManagerRole(Configuration options) {
        entrypoint = new Entrypoint(options);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Its end is the end of the process.
    public static JobManagerRole start(RoleContext context) throws InterruptedException {
        Configuration options = FlinkOptions.jobManager(context);
        Prerequisites.awaitStorage(context.config());
        Prerequisites.awaitZooKeeper(options);
        JobManagerRole role = new JobManagerRole(options);
        try {
            role.entrypoint.startCluster();
        } catch (ClusterEntrypointException failure) {
            throw role.fatal.couldNotStart("the ports after " + context.ports().first(), failure);
        }
        FlinkShutdownHooks.remove();
        role.fatal.arm();
        role.entrypoint
                .getTerminationFuture()
                .whenComplete((status, failure) -> role.fatal.report(new IllegalStateException("it stopped", failure)));
        return role;
    }

    @Override
    public boolean isReady() {
        return true;
    }

    /** The jobs stay, for the next leader. */
    @Override
    public void close() {
        EmbeddedFlink.stop(fatal, entrypoint::closeAsync);
    }

    @SuppressWarnings("try") // The inherited close() is never called.
    private final class Entrypoint extends StandaloneSessionClusterEntrypoint {
        private @Nullable LeaderFence fence;

        Entrypoint(Configuration options) {
            super(options);
        }

        @Override
        protected HighAvailabilityServices createHaServices(
                Configuration options, Executor executor, RpcSystemUtils addresses) throws Exception {
            var zooKeeper = ZooKeeperUtils.startCuratorFramework(options, this);
            LeaderFence own = new LeaderFence(zooKeeper, fatal);
            fence = own;
            return new ZooKeeperLeaderElectionHaServices(
                    zooKeeper, options, executor, BlobUtils.createBlobStoreFromConfig(options)) {
                @Override
                public JobResultStore getJobResultStore() throws Exception {
                    return new PatientResults(super.getJobResultStore(), own::check);
                }

                /** Asked for each time that this process is elected. */
                @Override
                public ExecutionPlanStore createExecutionPlanStore() throws Exception {
                    own.elected();
                    JobManagerRole.LOG.info("This job manager leads Flink");
                    return super.createExecutionPlanStore();
                }
            };
        }

        @Override
        protected HeartbeatServices createHeartbeatServices(Configuration options) {
            return requireNonNull(fence).before(super.createHeartbeatServices(options));
        }
    }
}
