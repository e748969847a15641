package io.streamhouse.server.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.fluss.HalfMadeTables;
import io.streamhouse.server.runtime.fluss.TornFlussLogs;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.shaded.curator5.org.apache.curator.framework.CuratorFramework;
import org.apache.fluss.shaded.zookeeper3.org.apache.zookeeper.KeeperException;
import org.apache.fluss.utils.FlussPaths;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes sure that a tablet server's files are those that the cluster expects of it, and puts them in order. */
final class TabletDisk {
    private static final Logger LOG = LoggerFactory.getLogger(TabletDisk.class);
    private static final String CLUSTER_NODE = "/streamhouse_cluster";
    private static final String IDENTITY_FILE = "streamhouse.identity";
    private static final String VERSION = "1";

    private TabletDisk() {}

    /** To be called once the server's last registration is gone. */
    static void prepare(Path directory, int id, ZooKeeperClient zooKeeper) throws Exception {
        Path tables = Directories.create(directory).resolve(HalfMadeTables.DATABASE);
        Path file = directory.resolve(IDENTITY_FILE);
        String identity = String.join(" ", VERSION, clusterId(zooKeeper), Integer.toString(id));
        String stored = Files.exists(file) ? Files.readString(file).strip() : "";
        if (!stored.equals(identity)) {
            if (!Directories.list(tables, "*").isEmpty()) {
                throw foreign(directory, stored.split(" ", -1), id);
            }
            Membership.await(
                    "the coordinator to see that tablet server " + id + " has lost its tables",
                    () -> isMissedByNone(id, zooKeeper));
            Files.writeString(file, identity + "\n");
            Directories.sync(file);
            Directories.sync(directory);
        }
        Set<String> held = Duty.of(zooKeeper, id).stream().map(Duty::folder).collect(Collectors.toSet());
        for (Path table : Directories.list(tables, "*")) {
            if (!held.contains(table.getFileName().toString())) {
                LOG.info("Removing {}, which was dropped or moved meanwhile", table);
                Directories.delete(table);
            }
            // They may have rows that the log is about to lose.
            for (Path rows : Directories.list(table, FlussPaths.KV_TABLET_DIR_PREFIX + "*")) {
                Directories.delete(rows);
            }
        }
        TornFlussLogs.repair(directory);
    }

    /** A server that counts as in sync can be elected, and the others would then cut their logs to match its empty one. */
    private static boolean isMissedByNone(int id, ZooKeeperClient zooKeeper) throws Exception {
        List<Duty> duties = Duty.of(zooKeeper, id);
        for (Duty duty : duties) {
            if (duty.inSync().equals(List.of(id))) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "Tablet server " + id + " has a new data directory, but was the last to hold all of "
                                + duty.table(),
                        "Give it its old directory. If that is lost, give it a new node.id, and copy the tables that it held again.");
            }
        }
        return duties.stream().noneMatch(duty -> duty.inSync().contains(id));
    }

    private static String clusterId(ZooKeeperClient zooKeeper) throws Exception {
        CuratorFramework client = zooKeeper.getCuratorClient();
        String drawn = UUID.randomUUID().toString();
        try {
            client.create().forPath(CLUSTER_NODE, drawn.getBytes(StandardCharsets.UTF_8));
            return drawn;
        } catch (KeeperException.NodeExistsException earlier) {
            return new String(client.getData().forPath(CLUSTER_NODE), StandardCharsets.UTF_8);
        }
    }

    private static StreamhouseException foreign(Path directory, String[] stored, int id) {
        if (!stored[0].isEmpty() && !stored[0].equals(VERSION)) {
            return new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    directory + " was written by a newer Streamhouse",
                    "Run that version or a later one.");
        }
        if (stored.length == 3 && !stored[2].equals(Integer.toString(id))) {
            return new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    directory + " belongs to tablet server " + stored[2] + ", not " + id,
                    "Set node.id to " + stored[2] + ", or give --data a new directory.");
        }
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                directory + " holds tables that this ZooKeeper has never known",
                "Check zookeeper.servers. If ZooKeeper's data is lost, give --data a new directory.");
    }
}
