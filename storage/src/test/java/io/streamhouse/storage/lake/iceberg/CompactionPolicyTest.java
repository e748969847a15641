package io.streamhouse.storage.lake.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;

class CompactionPolicyTest {
    private static final int ROW_BYTES = 100;
    private static final long FULL_FILE_ROWS = IcebergLimits.DEFAULT.fileBytes() / ROW_BYTES;

    private final CompactionPolicy policy = new CompactionPolicy(IcebergLimits.DEFAULT);
    private int names;

    /** Follows file sizes only. Updates hit every file in proportion to its rows. */
    @Property(tries = 20, seed = "20310506")
    void filesStayFewAndRewritingStaysInProportion(
            @ForAll @IntRange(min = 500, max = 20_000) int commitRows, @ForAll @IntRange(max = 100) int updatePercent) {
        List<LiveFile> files = new ArrayList<>(List.of(file(FULL_FILE_ROWS, 0)));
        long committed = 0;
        long rewritten = 0;
        for (int commit = 0; commit < 1_000; commit++) {
            double updated = commitRows * updatePercent / 100.0 / liveRows(files);
            files.replaceAll(
                    old -> file(old.data().recordCount(), old.deletedRows() + (long) (old.liveRows() * updated)));
            files.add(file(commitRows, 0));
            committed += commitRows;
            for (List<LiveFile> group : policy.planWarm(files)) {
                files.removeAll(group);
                rewritten += liveRows(group);
                for (long left = liveRows(group); left > 0; left -= FULL_FILE_ROWS) {
                    files.add(file(Math.min(left, FULL_FILE_ROWS), 0));
                }
            }
            assertThat((long) files.size()).isLessThanOrEqualTo(20 + 2 * liveRows(files) / FULL_FILE_ROWS);
            assertThat(files.stream().mapToLong(LiveFile::deletedRows).sum()).isLessThan(liveRows(files) / 6);
        }
        assertThat(rewritten).isLessThan(15 * committed);
    }

    @Example
    void theColdSnapshotLeavesLargeFilesWithFewDeletesUnlessMisplaced() {
        LiveFile large = file(1_000_000, 100);
        LiveFile worn = file(300_000, 20_000);
        LiveFile small = file(100, 0);
        List<LiveFile> files = List.of(large, worn, small);
        assertThat(policy.planCold(files, each -> false)).containsExactly(List.of(small, worn));
        assertThat(policy.planCold(files, large::equals)).containsExactly(List.of(small, worn, large));
        assertThat(policy.planCold(List.of(large, small), each -> false)).isEmpty();
    }

    private static long liveRows(List<LiveFile> files) {
        return files.stream().mapToLong(LiveFile::liveRows).sum();
    }

    private LiveFile file(long rows, long deleted) {
        PartitionSpec spec = PartitionSpec.unpartitioned();
        DataFile data = DataFiles.builder(spec)
                .withPath(names++ + ".parquet")
                .withRecordCount(rows)
                .withFileSizeInBytes(rows * ROW_BYTES)
                .build();
        return new LiveFile(
                data,
                deleted == 0
                        ? null
                        : FileMetadata.deleteFileBuilder(spec)
                                .ofPositionDeletes()
                                .withPath(names++ + ".parquet")
                                .withRecordCount(deleted)
                                .withFileSizeInBytes(deleted)
                                .build());
    }
}
