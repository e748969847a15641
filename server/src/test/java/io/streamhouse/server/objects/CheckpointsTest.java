package io.streamhouse.server.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.file.S3Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.state.CheckpointMetadataOutputStream;
import org.apache.flink.runtime.state.CheckpointStorage;
import org.apache.flink.runtime.state.CheckpointStorageAccess;
import org.apache.flink.runtime.state.CheckpointStorageLoader;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointsTest {
    @Test
    void aJobGoesOnFromItsLatestWholeCheckpoint(@TempDir Path temporary) throws Exception {
        Path folder = Files.createDirectories(temporary.resolve("with a space"));
        ContinuousObject object = new ContinuousObject(
                1, "default", "admin", ContinuousObject.Kind.SINK, null, "s", 1, "{}", Set.of(), 0, true);
        JobContext context = new JobContext(
                object,
                new CatalogEndpoint(URI.create("http://127.0.0.1:1"), ""),
                JobFolder.local(folder),
                "file:" + new Checkpoints(folder).directory());
        StreamExecutionEnvironment environment = context.environment(Duration.ofSeconds(1));
        environment.fromSequence(1, 2).sinkTo(new DiscardingSink<>());
        JobGraph graph = context.graph(environment);
        ClassLoader loader = getClass().getClassLoader();
        CheckpointStorage storage = CheckpointStorageLoader.load(
                graph.getCheckpointingSettings().getDefaultCheckpointStorage() == null
                        ? null
                        : graph.getCheckpointingSettings()
                                .getDefaultCheckpointStorage()
                                .deserializeValue(loader),
                new HashMapStateBackend(),
                graph.getJobConfiguration(),
                new Configuration(),
                loader,
                null);
        assertThat(storage.getClass().getEnclosingClass()).isEqualTo(SyncedCheckpoints.class);

        Checkpoints checkpoints = new Checkpoints(folder);
        CheckpointStorageAccess access = storage.createCheckpointStorage(new JobID());
        access.initializeBaseLocationsForCheckpoint();
        Path shared = Files.writeString(checkpoints.directory().resolve("shared/state"), "rows");
        for (int number : new int[] {9, 10}) {
            try (CheckpointMetadataOutputStream metadata =
                    access.initializeLocationForCheckpoint(number).createMetadataOutputStream()) {
                metadata.write(number);
                metadata.closeAndFinalizeCheckpoint();
            }
        }
        access.initializeLocationForCheckpoint(11);

        checkpoints.restore(graph);
        assertThat(storage.resolveCheckpoint(graph.getSavepointRestoreSettings().getRestorePath())
                        .getExternalPointer())
                .endsWith("chk-10");
        assertThat(checkpoints.directory().resolve("chk-11")).doesNotExist();
        assertThat(shared).exists();

        checkpoints.discard();
        checkpoints.restore(graph);
        assertThat(checkpoints.directory()).doesNotExist();
    }

    @Test
    void inAClusterTheLatestStartThatHasACheckpointCountsWhateverAnEarlierOneWritesLate(@TempDir Path root)
            throws IOException {
        FileStore files = new LocalFileStore();
        assertThat(SharedCheckpoints.next(files, root.toString(), false).latest())
                .isNull();
        for (String file : List.of(
                "8-a/chk-30/_metadata",
                "9-b/chk-9/_metadata",
                "9-b/chk-10/_metadata",
                "9-b/chk-11/part",
                "10-c/shared/part")) {
            files.replace(root + "/" + file, new byte[1]);
        }

        SharedCheckpoints next = SharedCheckpoints.next(files, root.toString(), false);

        assertThat(next.latest()).isEqualTo("file:" + root + "/9-b/chk-10");
        assertThat(next.directory()).startsWith("file:" + root + "/11-");
        assertThat(root.toFile().list()).containsExactlyInAnyOrder("9-b", "10-c");
        assertThat(SharedCheckpoints.next(files, root.toString(), true).latest())
                .isNull();
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void stateInTheDataDirectoryIsNotLeftBehindForASharedStorage(@TempDir Path home) throws IOException {
        URI server = URI.create("http://127.0.0.1:1");
        JobSite shared = JobSite.shared(home + "/shared", S3Settings.DEFAULTS, new CatalogEndpoint(server, ""));
        shared.requireNoneLeftIn(home);
        JobSite.local(home, server).folder(7);

        assertThatThrownBy(() -> shared.requireNoneLeftIn(home)).hasMessageContaining("would not find it");
    }
}
