package io.streamhouse.server.runtime;

import io.streamhouse.storage.hot.fluss.FlussAddress;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FileSystem;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.server.ServerBase;
import org.apache.fluss.server.coordinator.CoordinatorServer;
import org.apache.fluss.server.tablet.TabletServer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** ZooKeeper, a Fluss coordinator and one tablet server in this process, on loopback. If one fails, the process ends. */
public final class EmbeddedFluss implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFluss.class);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    private final FatalErrors fatal = new FatalErrors("Fluss");
    private final int coordinatorPort;

    private final List<ServerBase> servers = new ArrayList<>();
    private @Nullable EmbeddedZooKeeper zooKeeper;

    private EmbeddedFluss(int coordinatorPort) {
        this.coordinatorPort = coordinatorPort;
    }

    /**
     * Repairs what a crash left in the directory, and listens on three ports from the first. Tables are still being
     * opened when this returns; calls to one wait for it.
     */
    public static EmbeddedFluss start(Path directory, int firstPort) {
        return start(directory, firstPort, FlussOptions.SNAPSHOT_INTERVAL);
    }

    static EmbeddedFluss start(Path directory, int firstPort, Duration snapshotInterval) {
        EmbeddedFluss fluss = new EmbeddedFluss(firstPort + 1);
        try {
            fluss.startServers(directory.toAbsolutePath().normalize(), firstPort, snapshotInterval);
        } catch (Exception failure) {
            fluss.close();
            if (failure instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw fluss.fatal.couldNotStart("ports " + firstPort + " to " + (firstPort + 2), failure);
        }
        return fluss;
    }

    private void startServers(Path directory, int firstPort, Duration snapshotInterval) throws Exception {
        Path tablets = Directories.create(directory.resolve("tablets"));
        Path snapshots = Directories.create(directory.resolve("snapshots"));
        Path temporary = Directories.createEmpty(directory.resolve("tmp"));
        // Fluss would unpack it into a new folder of the system's at every start, and leave it there.
        NativeLibraryLoader.getInstance().loadLibrary(temporary.toString());
        Configuration options = FlussOptions.of(tablets, snapshots, firstPort, snapshotInterval);
        FileSystem.initialize(options, null);

        zooKeeper = EmbeddedZooKeeper.start(directory.resolve("zookeeper"), firstPort, fatal);
        HalfMadeTables.remove(options, fatal, List.of(tablets, snapshots.resolve("kv")));
        TornFlussLogs.repair(tablets);
        // In this order the coordinator finds every leader alive, and never has to elect one.
        run(new Tablets(FlussOptions.listening(options, firstPort + 2, 16)));
        run(new Coordinator(FlussOptions.listening(options, coordinatorPort, 4)));
        fatal.arm();
    }

    private void run(ServerBase server) throws Exception {
        servers.add(0, server);
        server.start();
    }

    public FlussAddress address() {
        return FlussAddress.of(LOOPBACK + ":" + coordinatorPort);
    }

    @Override
    public synchronized void close() {
        fatal.disarm();
        // Side by side, since each blocks for seconds while its network threads linger.
        CompletableFuture<?>[] stopping = servers.stream()
                .map(server -> CompletableFuture.runAsync(
                        () -> server.closeAsync().join(), task -> new Thread(task, "fluss-stop").start()))
                .toArray(CompletableFuture<?>[]::new);
        servers.clear();
        try {
            CompletableFuture.allOf(stopping)
                    .orTimeout(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .join();
        } catch (RuntimeException failure) {
            LOG.warn("Fluss did not stop cleanly; the next start will recover", failure);
        }
        if (zooKeeper != null) {
            zooKeeper.close();
            zooKeeper = null;
        }
    }

    private static FileSystem snapshotFiles(Configuration options) throws IOException {
        return new FsPath(options.get(ConfigOptions.REMOTE_DATA_DIR)).getFileSystem();
    }

    /** Starts without the shutdown hook and the signal handlers that Fluss would install. */
    @SuppressWarnings("try") // The inherited close() is never called.
    private final class Tablets extends TabletServer {
        Tablets(Configuration options) {
            super(options);
        }

        @Override
        public void start() throws Exception {
            remoteFileSystem = snapshotFiles(conf);
            startServices();
        }

        @Override
        public void onFatalError(Throwable failure) {
            // Fluss takes a batch that outgrows its buffers for a broken disk. Nothing was written.
            if (failure instanceof EOFException
                    && String.valueOf(failure.getMessage()).startsWith("Failed to allocate")) {
                LOG.info("A batch did not fit into Fluss's buffers; its writer will send it in parts");
            } else {
                fatal.report(failure);
            }
        }
    }

    /** As {@link Tablets}. */
    @SuppressWarnings("try") // The inherited close() is never called.
    private final class Coordinator extends CoordinatorServer {
        Coordinator(Configuration options) {
            super(options);
        }

        @Override
        public void start() throws Exception {
            remoteFileSystem = snapshotFiles(conf);
            startServices();
        }

        @Override
        public void onFatalError(Throwable failure) {
            fatal.report(failure);
        }
    }
}
