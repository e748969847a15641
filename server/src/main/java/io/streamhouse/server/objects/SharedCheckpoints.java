package io.streamhouse.server.objects;

import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.jspecify.annotations.Nullable;

/**
 * One object's checkpoints on storage that a cluster shares. Each start has a numbered folder that refers to no other, so a job
 * manager that wakes up after it was replaced can spoil nothing of a later start.
 *
 * @param directory for the start that is being made
 * @param latest the checkpoint that it goes on from
 */
record SharedCheckpoints(String directory, @Nullable String latest) {
    private static final Pattern FILE = Pattern.compile("/((\\d{1,18})-\\p{XDigit}+)/(?:chk-(\\d{1,18})/_metadata|.*)");

    private record Found(String folder, long start, long checkpoint) {}

    /** Also removes the folders of the starts before the one with the latest checkpoint, or all if it is to start afresh. */
    static SharedCheckpoints next(FileStore files, String root, boolean afresh) throws IOException {
        Set<Found> found = new HashSet<>();
        files.list(root, file -> {
            Matcher parts = FILE.matcher(file.location().substring(root.length()));
            if (parts.matches()) {
                found.add(new Found(
                        root + "/" + parts.group(1),
                        Long.parseLong(parts.group(2)),
                        parts.group(3) == null ? -1 : Long.parseLong(parts.group(3))));
            }
        });
        Found latest = found.stream()
                .filter(each -> each.checkpoint() >= 0 && !afresh)
                .max(Comparator.comparingLong(Found::start).thenComparingLong(Found::checkpoint))
                .orElse(null);
        for (Found each : found) {
            if (afresh || (latest != null && each.start() < latest.start())) {
                files.deleteFolder(each.folder());
            }
        }
        long start = found.stream().mapToLong(Found::start).max().orElse(0) + 1;
        return new SharedCheckpoints(
                uri(root + "/" + start + "-" + UUID.randomUUID().toString().replace("-", "")),
                latest == null ? null : uri(latest.folder() + "/chk-" + latest.checkpoint()));
    }

    private static String uri(String location) {
        return location.startsWith("/") ? "file:" + location : location;
    }

    void restore(JobGraph graph) {
        if (latest != null) {
            graph.setSavepointRestoreSettings(
                    SavepointRestoreSettings.forPath(latest, false, RecoveryClaimMode.NO_CLAIM));
        }
    }
}
