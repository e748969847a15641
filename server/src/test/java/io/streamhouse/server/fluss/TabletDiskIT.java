package io.streamhouse.server.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.server.runtime.fluss.EmbeddedFluss;
import io.streamhouse.server.runtime.fluss.FlussOptions;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.hot.fluss.FlussHotStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.server.zk.ZooKeeperClient;
import org.apache.fluss.server.zk.ZooKeeperUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TabletDiskIT {
    @Test
    void aDiskThatIsNotTheServersOwnIsRefusedAndLeftAlone(@TempDir Path directory) throws Exception {
        int port = Ports.freeRange(3);
        Path disk = directory.resolve("disk");
        Path identity = disk.resolve("streamhouse.identity");
        try (EmbeddedFluss fluss = EmbeddedFluss.start(directory.resolve("fluss"), port);
                HotStore store = FlussHotStore.connect(fluss.address());
                ZooKeeperClient zooKeeper = ZooKeeperUtils.startZookeeperClient(
                        FlussOptions.of(directory, "/", "127.0.0.1:" + port, Duration.ZERO), failure -> {})) {
            TabletDisk.prepare(disk, 0, zooKeeper);
            store.create(new Generation(
                    1, new TableSchema(List.of(new Column(1, "id", Primitive.BIGINT)), List.of(0))));
            long tableId = zooKeeper.getTable(TablePath.of("streamhouse", "g1")).orElseThrow().tableId;
            Path held = Files.createDirectories(disk.resolve("streamhouse/g1-" + tableId));
            Path dropped = Files.createDirectories(disk.resolve("streamhouse/g2-7"));
            TabletDisk.prepare(disk, 0, zooKeeper);
            assertThat(dropped).doesNotExist();

            assertThatThrownBy(() -> TabletDisk.prepare(directory.resolve("empty"), 0, zooKeeper))
                    .hasMessageContaining("last to hold all of streamhouse.g1");
            assertThatThrownBy(() -> TabletDisk.prepare(disk, 1, zooKeeper))
                    .hasMessageContaining("belongs to tablet server 0, not 1");
            Files.writeString(identity, "1 another-cluster 0");
            assertThatThrownBy(() -> TabletDisk.prepare(disk, 0, zooKeeper))
                    .hasMessageContaining("this ZooKeeper has never known");
            Files.writeString(identity, "2");
            assertThatThrownBy(() -> TabletDisk.prepare(disk, 0, zooKeeper))
                    .hasMessageContaining("a newer Streamhouse");
            assertThat(held).exists();
        }
    }
}
