package io.streamhouse.catalog.tiering;

/** What one or more runs of a kind of work on a lake table cost. */
public record MaintenanceCost(
        Task task, long runs, long bytesWritten, long filesWritten, long filesRemoved, long millis) {
    /** The kinds of work. {@code COMMIT} is the writing of changes itself, the base of write amplification. */
    public enum Task {
        COMMIT,
        COMPACTION,
        MANIFESTS,
        EXPIRY,
        ORPHANS,
        KEY_INDEX
    }

    public MaintenanceCost plus(MaintenanceCost more) {
        return new MaintenanceCost(
                task,
                runs + more.runs,
                bytesWritten + more.bytesWritten,
                filesWritten + more.filesWritten,
                filesRemoved + more.filesRemoved,
                millis + more.millis);
    }
}
