package io.streamhouse.server.fluss;

import io.streamhouse.server.runtime.fluss.HalfMadeTables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.data.LeaderAndIsr;
import org.apache.fluss.server.zk.data.TableRegistration;
import org.jspecify.annotations.Nullable;

/**
 * A table that ZooKeeper says a tablet server holds.
 *
 * @param state null until the table has had a leader
 */
record Duty(TablePath table, TableBucket bucket, @Nullable LeaderAndIsr state) {
    /** Node by node, since Fluss's reads of many take one that failed for one that is not there. */
    static List<Duty> of(ZooKeeperClient zooKeeper, int server) throws Exception {
        List<Duty> duties = new ArrayList<>();
        for (String name : zooKeeper.listTables(HalfMadeTables.DATABASE)) {
            TablePath path = TablePath.of(HalfMadeTables.DATABASE, name);
            Optional<TableRegistration> table =
                    zooKeeper.tableExist(path) ? zooKeeper.getTable(path) : Optional.empty();
            if (table.isEmpty()) {
                continue;
            }
            TableBucket bucket = new TableBucket(table.get().tableId, 0);
            if (zooKeeper
                    .getTableAssignment(bucket.getTableId())
                    .filter(held -> held.getBucketAssignment(0).getReplicas().contains(server))
                    .isPresent()) {
                duties.add(
                        new Duty(path, bucket, zooKeeper.getLeaderAndIsr(bucket).orElse(null)));
            }
        }
        return duties;
    }

    List<Integer> inSync() {
        return state == null ? List.of() : state.isr();
    }

    /** Its name in the database's folder. */
    String folder() {
        return table.getTableName() + "-" + bucket.getTableId();
    }
}
