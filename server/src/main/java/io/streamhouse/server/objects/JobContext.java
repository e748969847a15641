package io.streamhouse.server.objects;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.connectors.flink.ServiceJob;
import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * What an object's job is made with.
 *
 * @param endpoint has a token for this object, so it belongs in no state and no plan
 * @param checkpoints the URI of this start's
 */
public record JobContext(ContinuousObject object, CatalogEndpoint endpoint, JobFolder folder, String checkpoints) {
    /** Of the Flink job, and in {@code sys.jobs}. */
    public static String nameOf(ContinuousObject object) {
        return object + " #" + object.id();
    }

    public String name() {
        return nameOf(object);
    }

    /** State is on disk, and a checkpoint copies only the files that are new. */
    public Configuration options(Duration checkpointInterval) {
        Configuration options = new Configuration()
                .set(PipelineOptions.NAME, name())
                .set(CoreOptions.DEFAULT_PARALLELISM, 1)
                // The reconciler restarts it, in the same way after a failure as after a crash.
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                .set(StateBackendOptions.STATE_BACKEND, "forst")
                .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, checkpointInterval)
                .set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofHours(1))
                .set(
                        CheckpointingOptions.CHECKPOINT_STORAGE,
                        checkpoints.startsWith("file:") ? SyncedCheckpoints.class.getName() : "filesystem")
                .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints)
                .set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, false)
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        // All jobs share the one budget that the cluster sets.
        options.setString("state.backend.forst.memory.managed", "false");
        return options;
    }

    /** Every operator with state needs a uid that later builds keep. */
    public StreamExecutionEnvironment environment(Duration checkpointInterval) {
        return new StreamExecutionEnvironment(options(checkpointInterval));
    }

    public JobGraph graph(Service service) {
        return ServiceJob.of(name(), endpoint.cluster().isEmpty() ? service : new PatientService(service), 1);
    }

    public JobGraph graph(StreamExecutionEnvironment environment) {
        return environment.getStreamGraph().getJobGraph();
    }
}
