package io.streamhouse.server.runtime.fluss;

import java.nio.file.Path;
import java.time.Duration;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.config.MemorySize;

/** How Fluss is set up for one machine with many small tables. */
public final class FlussOptions {
    /** The rows are copied this often while they change, so that a restart replays little and the log can be trimmed. */
    static final Duration SNAPSHOT_INTERVAL = Duration.ofSeconds(15);

    private FlussOptions() {}

    /** No lake format is set, since that would change how every table's keys are encoded. */
    public static Configuration of(Path tablets, String snapshots, String zooKeepers, Duration snapshotInterval) {
        Configuration options = new Configuration();
        options.set(ConfigOptions.DATA_DIR, tablets.toString());
        options.set(
                ConfigOptions.REMOTE_DATA_DIR,
                snapshots.startsWith("/") ? SyncedFileSystemPlugin.SCHEME + "://" + snapshots : snapshots);
        options.set(ConfigOptions.TABLET_SERVER_ID, 0);
        options.set(ConfigOptions.TABLET_SERVER_CONTROLLED_SHUTDOWN_MAX_RETRIES, 0);

        options.set(ConfigOptions.ZOOKEEPER_ADDRESS, zooKeepers);
        options.set(ConfigOptions.ZOOKEEPER_SESSION_TIMEOUT, EmbeddedZooKeeper.SESSION_TIMEOUT);
        options.set(ConfigOptions.ZOOKEEPER_CONNECTION_TIMEOUT, Duration.ofMinutes(1));
        options.set(ConfigOptions.ZOOKEEPER_RETRY_WAIT, Duration.ofMillis(200));
        options.set(ConfigOptions.ZOOKEEPER_TOLERATE_SUSPENDED_CONNECTIONS, true);
        options.set(ConfigOptions.ZOOKEEPER_ENSEMBLE_TRACKING, false);

        options.set(ConfigOptions.LOG_FLUSH_INTERVAL_MESSAGES, 1L);
        options.set(ConfigOptions.LOG_SEGMENT_FILE_SIZE, MemorySize.parse("16m"));
        options.set(ConfigOptions.LOG_INDEX_FILE_SIZE, MemorySize.parse("32k"));
        // Each index entry costs its write two more syncs.
        options.set(ConfigOptions.LOG_INDEX_INTERVAL_SIZE, MemorySize.parse("16k"));
        // It is replaced at every start.
        options.set(ConfigOptions.LOG_REPLICA_HIGH_WATERMARK_CHECKPOINT_INTERVAL, Duration.ofHours(1));
        // No second copy of the log on the same disk: it is trimmed once the lake has it.
        options.set(ConfigOptions.REMOTE_LOG_TASK_INTERVAL_DURATION, Duration.ZERO);
        options.set(ConfigOptions.WRITER_ID_EXPIRATION_TIME, Duration.ofDays(1));

        // Room for both images of the largest row. A batch that needs more fails, and its writer halves it.
        options.set(ConfigOptions.SERVER_BUFFER_MEMORY_SIZE, MemorySize.parse("112m"));
        options.set(ConfigOptions.SERVER_BUFFER_PER_REQUEST_MEMORY_SIZE, MemorySize.parse("1m"));
        options.set(ConfigOptions.SERVER_BUFFER_POOL_WAIT_TIMEOUT, Duration.ofMillis(100));
        options.set(ConfigOptions.NETTY_SERVER_MAX_REQUEST_SIZE, MemorySize.parse("64m"));

        options.set(ConfigOptions.KV_SNAPSHOT_INTERVAL, snapshotInterval);
        // A tablet server that misses the answer to a commit deletes that snapshot's files. The one before must remain.
        options.set(ConfigOptions.KV_MAX_RETAINED_SNAPSHOTS, 2);
        options.set(ConfigOptions.REMOTE_FS_WRITE_BUFFER_SIZE, MemorySize.parse("256k"));
        options.set(ConfigOptions.KV_RECOVER_LOG_RECORD_BATCH_MAX_SIZE, MemorySize.parse("4m"));
        // Filled only under bulk writes, since each snapshot empties it. A smaller one makes RocksDB compact all the
        // while.
        options.set(ConfigOptions.KV_WRITE_BUFFER_SIZE, MemorySize.parse("24m"));
        options.set(ConfigOptions.KV_WRITE_BATCH_SIZE, MemorySize.parse("256k"));
        options.set(ConfigOptions.KV_BLOCK_CACHE_SIZE, MemorySize.parse("1m"));
        options.set(ConfigOptions.KV_TARGET_FILE_SIZE_BASE, MemorySize.parse("16m"));
        options.set(ConfigOptions.KV_MAX_SIZE_LEVEL_BASE, MemorySize.parse("128m"));
        options.set(ConfigOptions.KV_LOG_LEVEL, ConfigOptions.InfoLogLevel.WARN_LEVEL);
        options.set(ConfigOptions.KV_LOG_MAX_FILE_SIZE, MemorySize.parse("256k"));
        options.set(ConfigOptions.KV_LOG_FILE_NUM, 1);

        options.set(ConfigOptions.BACKGROUND_THREADS, 2);
        options.set(ConfigOptions.SERVER_IO_POOL_SIZE, 4);
        options.set(ConfigOptions.NETTY_CLIENT_NUM_NETWORK_THREADS, 1);
        options.set(ConfigOptions.NETTY_SERVER_NUM_NETWORK_THREADS, 2);
        return options;
    }

    /** The options of one server. A connection is served by one of the workers, picked at random. */
    static Configuration listening(Configuration shared, int port, int workers) {
        Configuration options = new Configuration(shared);
        options.set(ConfigOptions.BIND_LISTENERS, "FLUSS://" + EmbeddedFluss.LOOPBACK + ":" + port);
        options.set(ConfigOptions.NETTY_SERVER_NUM_WORKER_THREADS, workers);
        return options;
    }
}
