package io.streamhouse.server.runtime.fluss;

import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.FatalErrors;
import io.streamhouse.storage.hot.fluss.FlussAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.fluss.config.ConfigOptions;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.fs.FileSystem;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.server.ServerBase;
import org.apache.fluss.server.tablet.TabletServer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;

/** ZooKeeper, a Fluss coordinator and one tablet server in this process, on loopback. If one fails, the process ends. */
public final class EmbeddedFluss implements AutoCloseable {
    static final String LOOPBACK = "127.0.0.1";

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
        Configuration options =
                FlussOptions.of(tablets, snapshots.toString(), LOOPBACK + ":" + firstPort, snapshotInterval);
        FileSystem.initialize(options, null);

        zooKeeper = EmbeddedZooKeeper.start(directory.resolve("zookeeper"), firstPort, fatal);
        HalfMadeTables.remove(options, fatal, List.of(tablets, snapshots.resolve("kv")));
        TornFlussLogs.repair(tablets);
        // In this order the coordinator finds every leader alive, and never has to elect one.
        run(new Tablets(FlussOptions.listening(options, firstPort + 2, 16)));
        run(new Coordinator(FlussOptions.listening(options, coordinatorPort, 4), fatal));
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
        fatal.stop(CompletableFuture.allOf(stopping));
        if (zooKeeper != null) {
            zooKeeper.close();
            zooKeeper = null;
        }
    }

    /** Starts without the shutdown hook and the signal handlers that Fluss would install. */
    @SuppressWarnings("try") // The inherited close() is never called.
    private final class Tablets extends TabletServer {
        Tablets(Configuration options) {
            super(options);
        }

        @Override
        public void start() throws Exception {
            remoteFileSystem = new FsPath(conf.get(ConfigOptions.REMOTE_DATA_DIR)).getFileSystem();
            startServices();
        }

        @Override
        public void onFatalError(Throwable failure) {
            fatal.reportUnlessOutOfBuffers(failure);
        }
    }
}
