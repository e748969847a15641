package io.streamhouse.connectors.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.FileUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A service's folder on its task manager's machine. An absolute path is used as it is. Any other lies among the process's temporary
 * files, has one user at a time, and is removed when it has had none for a while, since its job has then moved or been dropped.
 */
public final class TaskFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TaskFolder.class);
    private static final Duration KEPT = Duration.ofMinutes(10);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** The last user of each. Guards itself and {@link #held}. */
    private static final Map<Path, TaskFolder> USERS = new HashMap<>();

    private final Path path;
    private boolean held;

    private TaskFolder(Path path, boolean held) {
        this.path = path;
        this.held = held;
    }

    /** Waits for an earlier run of the job that is still stopping here. */
    public static TaskFolder claim(String name) throws IOException, InterruptedException {
        if (Path.of(name).isAbsolute()) {
            return new TaskFolder(Path.of(name), false);
        }
        Path path = Path.of(System.getProperty("java.io.tmpdir"), name);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        synchronized (USERS) {
            for (TaskFolder last = USERS.get(path); last != null && last.held; last = USERS.get(path)) {
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    throw new IllegalStateException("An earlier run of the job has not stopped on this task manager");
                }
                TimeUnit.NANOSECONDS.timedWait(USERS, left);
            }
            TaskFolder folder = new TaskFolder(Files.createDirectories(path), true);
            USERS.put(path, folder);
            return folder;
        }
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        synchronized (USERS) {
            if (held) {
                held = false;
                USERS.notifyAll();
                CompletableFuture.delayedExecutor(KEPT.toSeconds(), TimeUnit.SECONDS)
                        .execute(this::expire);
            }
        }
    }

    private void expire() {
        synchronized (USERS) {
            try {
                if (USERS.remove(path, this)) {
                    FileUtils.deleteDirectory(path.toFile());
                }
            } catch (IOException e) {
                LOG.warn("Could not remove {}", path, e);
            }
        }
    }
}
