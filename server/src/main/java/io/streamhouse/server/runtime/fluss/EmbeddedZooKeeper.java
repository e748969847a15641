package io.streamhouse.server.runtime.fluss;

import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.FatalErrors;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.util.ServiceUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ZooKeeper server on loopback, whose only clients are in this process. */
final class EmbeddedZooKeeper implements Closeable {
    /** Its clients can only die with it, so no pause of the process is a reason to end a session. */
    static final Duration SESSION_TIMEOUT = Duration.ofHours(24);

    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedZooKeeper.class);
    private static final int TICK_MILLIS = 10_000;
    private static final int SNAPSHOTS_KEPT = 3;
    private static final int CONNECTION_LIMIT = 20;
    private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

    private final FileTxnSnapLog files;
    private final ServerCnxnFactory connections;
    private final ScheduledExecutorService purging = purger();

    private EmbeddedZooKeeper(FileTxnSnapLog files, ServerCnxnFactory connections) {
        this.files = files;
        this.connections = connections;
    }

    @SuppressWarnings("AddressSelection") // The address is a literal.
    static EmbeddedZooKeeper start(Path directory, int port, FatalErrors fatal)
            throws IOException, InterruptedException {
        prepare(directory, fatal);
        ServerCnxnFactory connections =
                ServerCnxnFactory.createFactory(new InetSocketAddress(EmbeddedFluss.LOOPBACK, port), CONNECTION_LIMIT);
        EmbeddedZooKeeper embedded =
                new EmbeddedZooKeeper(new FileTxnSnapLog(directory.toFile(), directory.toFile()), connections);
        try {
            embedded.serve(directory, fatal);
        } catch (IOException | InterruptedException | RuntimeException failure) {
            embedded.close();
            throw failure;
        }
        return embedded;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The purge catches its own failures.
    private void serve(Path directory, FatalErrors fatal) throws IOException, InterruptedException {
        ZooKeeperServer server = new ZooKeeperServer(files, TICK_MILLIS, "") {
            @Override
            protected void setState(State state) {
                if (state == State.ERROR) {
                    fatal.report(new IllegalStateException("ZooKeeper cannot write its log"));
                }
                super.setState(state);
            }
        };
        server.setMaxSessionTimeout((int) SESSION_TIMEOUT.toMillis());
        connections.startup(server);
        // ZooKeeper does not sync its snapshots, and will not start from a log alone.
        TornZooKeeperFiles.syncSnapshots(directory);
        endOldSessions(server);
        purging.scheduleWithFixedDelay(() -> purge(directory), 0, 10, TimeUnit.MINUTES);
    }

    /** After a crash they still hold the Fluss servers' registrations, and new servers would wait for them. */
    private static void endOldSessions(ZooKeeperServer server) throws IOException, InterruptedException {
        List.copyOf(server.getZKDatabase().getSessions()).forEach(server::closeSession);
        long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
        while (server.getZKDatabase().getDataTree().getEphemeralsCount() > 0) {
            if (System.nanoTime() - deadline > 0) {
                throw new IOException("ZooKeeper did not end the sessions of the last run");
            }
            Thread.sleep(5);
        }
    }

    /** Sets up what belongs to the process, and repairs what a crash left. */
    static void prepare(Path directory, FatalErrors fatal) throws IOException {
        // Its defaults allow 4 GB of log, in files that grow 64 MB at a time, before a snapshot lets any go.
        System.setProperty("zookeeper.snapCount", "20000");
        FileTxnLog.setPreallocSize(1 << 20);
        ServiceUtils.setSystemExitProcedure(
                status -> fatal.report(new IllegalStateException("ZooKeeper gave up with status " + status)));
        TornZooKeeperFiles.repair(Directories.create(directory));
    }

    static ScheduledExecutorService purger() {
        return Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, "zookeeper-purge");
            thread.setDaemon(true);
            return thread;
        });
    }

    static void purge(Path directory) {
        try {
            TornZooKeeperFiles.syncSnapshots(directory);
            PurgeTxnLog.purge(directory.toFile(), directory.toFile(), SNAPSHOTS_KEPT);
        } catch (IOException | RuntimeException failure) {
            LOG.warn("Could not remove ZooKeeper's old files", failure);
        }
    }

    @Override
    public void close() {
        purging.shutdown();
        connections.shutdown();
        try {
            files.close();
        } catch (IOException failure) {
            LOG.warn("Could not close ZooKeeper's log", failure);
        }
    }
}
