package io.streamhouse.server.objects;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;

/** The checkpoints in one object's folder, while its job does not run. All its runs share one directory. */
record Checkpoints(Path folder) {
    private static final String PREFIX = "chk-";

    Path directory() {
        return folder.resolve("checkpoints");
    }

    /** Has the job go on from the latest whole checkpoint, and removes the others, whose numbers it would use again. */
    void restore(JobGraph graph) {
        try {
            List<Path> all = list();
            Optional<Path> latest = all.stream()
                    .filter(each -> Files.isRegularFile(each.resolve("_metadata")))
                    .max(Comparator.comparingLong(
                            each -> Long.parseLong(each.getFileName().toString().substring(PREFIX.length()))));
            if (latest.isEmpty()) {
                delete(directory());
                return;
            }
            all.stream().filter(each -> !each.equals(latest.get())).forEach(Checkpoints::delete);
            graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(
                    "file:" + latest.get().toAbsolutePath(), false, RecoveryClaimMode.CLAIM));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** No checkpoint is left without its shared files, whenever this is cut short. */
    void discard() {
        try {
            for (Path each : list()) {
                Files.deleteIfExists(each.resolve("_metadata"));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Path> list() throws IOException {
        try (Stream<Path> listed = Files.isDirectory(directory()) ? Files.list(directory()) : Stream.empty()) {
            return listed.filter(each -> each.getFileName().toString().matches(PREFIX + "\\d+"))
                    .toList();
        }
    }

    static void delete(Path directory) {
        try {
            if (Files.exists(directory)) {
                PathUtils.deleteDirectory(directory);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
