package io.streamhouse.server.runtime.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.runtime.Directories;
import io.streamhouse.server.runtime.FatalErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.fluss.config.Configuration;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.ZooKeeperUtils;
import org.apache.fluss.server.zk.data.TableRegistration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fluss creates and drops a table in several steps. A crash between them leaves a table that can be neither used,
 * dropped nor created again, or files that no table owns. This removes both before the servers start.
 */
public final class HalfMadeTables {
    /** Where the hot store keeps its tables. */
    public static final String DATABASE = "streamhouse";

    private static final Logger LOG = LoggerFactory.getLogger(HalfMadeTables.class);
    private static final int FIRST_SCHEMA_ID = 1;

    private HalfMadeTables() {}

    /** The roots are directories with a folder per database, and in it one per table. */
    static void remove(Configuration options, FatalErrors fatal, List<Path> roots) throws Exception {
        Set<String> owned;
        try (ZooKeeperClient zooKeeper = ZooKeeperUtils.startZookeeperClient(options, fatal::report)) {
            if (!zooKeeper.databaseExists(DATABASE)) {
                refuseIfAnyTableHasFiles(roots);
                return;
            }
            owned = remove(zooKeeper);
        }
        for (Path root : roots) {
            for (Path folder : Directories.list(root.resolve(DATABASE), "*")) {
                if (!owned.contains(folder.getFileName().toString())) {
                    Directories.delete(folder);
                }
            }
        }
    }

    /** From ZooKeeper alone, while no coordinator runs. Returns the names of the folders of the tables that stay. */
    public static Set<String> remove(ZooKeeperClient zooKeeper) throws Exception {
        Set<String> owned = new HashSet<>();
        for (String name : zooKeeper.listTables(DATABASE)) {
            TablePath path = TablePath.of(DATABASE, name);
            Optional<TableRegistration> table =
                    zooKeeper.tableExist(path) ? zooKeeper.getTable(path) : Optional.empty();
            if (table.isPresent()
                    && zooKeeper.getSchemaById(path, FIRST_SCHEMA_ID).isPresent()) {
                owned.add(name + "-" + table.get().tableId);
            } else {
                LOG.info("Removing {}, which was being created or dropped", path);
                zooKeeper.deleteTable(path);
            }
        }
        return owned;
    }

    /** Fluss would take every table for dropped, and delete it. */
    private static void refuseIfAnyTableHasFiles(List<Path> roots) throws IOException {
        for (Path root : roots) {
            if (!Directories.list(root.resolve(DATABASE), "*").isEmpty()) {
                throw new StreamhouseException(
                        ErrorCode.INTERNAL_ERROR,
                        "ZooKeeper's files are missing, though " + root + " holds tables",
                        "Restore the data directory from a backup, or start with a new one.");
            }
        }
    }
}
