package io.streamhouse.storage.lake.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.sandbox.SeaweedFs;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import io.streamhouse.storage.file.S3Settings;
import io.streamhouse.storage.lake.Compaction;
import io.streamhouse.storage.lake.Faults;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.MemoryPointers;
import io.streamhouse.storage.lake.Retention;
import io.streamhouse.storage.lake.ScannedRows;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table's whole life on a real S3 server. */
class PaimonOnS3IT {
    @Test
    void aTableIsWrittenCompactedExpiredAndPurged(@TempDir Path scratch) throws IOException {
        try (SeaweedFs server = SeaweedFs.start();
                FileStore files = new RoutingFileStore(new S3Settings(
                        server.endpoint(), SeaweedFs.REGION, true, server.accessKey(), server.secretKey()))) {
            String bucket = "s3://" + SeaweedFs.BUCKET;
            Warehouse warehouse = new Warehouse(files, bucket + "/warm", new MemoryPointers(new Faults()), scratch);
            LakeTarget target =
                    new LakeTarget(1, "orders", new LakeLayout(LakeFormat.PAIMON, false, null, bucket + "/cold"));
            TableModel model = null;
            for (int turn = 0; turn < 4; turn++) {
                List<Object[]> rows =
                        TableModel.simpleRows(IntStream.range(turn * 3_000, turn * 3_000 + 5_000), turn + " ");
                TableModel next = model == null
                        ? TableModel.generationAfter(null, TableModel.SIMPLE, rows)
                        : model.with(rows, List.of());
                try (LakeTable table = new PaimonLake(warehouse).open(target)) {
                    next.commitTo(table, model);
                    model = next;
                    if (turn == 1) {
                        try (Compaction cold = table.planCold()) {
                            cold.run();
                            assertThat(cold.commit().filesRemoved()).isPositive();
                        }
                    }
                    table.expire(new Retention(Set.of(), Instant.EPOCH, 1));
                    assertThat(table.removeOrphans().filesRemoved()).isZero();
                    assertThat(PaimonTables.read(
                                            warehouse, target, table.state().warm())
                                    .stream()
                                    .map(ScannedRows::spell)
                                    .sorted()
                                    .toList())
                            .isEqualTo(model.spelledRows());
                }
            }
            new PaimonLake(warehouse).purge(target);
            List<FileStore.Entry> left = new ArrayList<>();
            files.list(bucket + "/warm", left::add);
            files.list(bucket + "/cold", left::add);
            assertThat(left).isEmpty();
        }
    }
}
