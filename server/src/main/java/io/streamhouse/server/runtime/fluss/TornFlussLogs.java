package io.streamhouse.server.runtime.fluss;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.runtime.Directories;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.metadata.TableBucket;
import org.apache.fluss.record.DefaultLogRecordBatch;
import org.apache.fluss.record.LogRecordBatch;
import org.apache.fluss.record.LogRecordBatchFormat;
import org.apache.fluss.server.log.checkpoint.OffsetCheckpointFile;
import org.apache.fluss.server.replica.ReplicaManager;
import org.apache.fluss.utils.FlussPaths;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a tablet server's files in order before it starts. After a crash Fluss trusts any index that looks sane, and a
 * torn last batch stops it from starting (fixed upstream in 56dc6dedd). Each batch is synced before the next is written,
 * so only the last can be torn, and that one was never acknowledged.
 */
public final class TornFlussLogs {
    private static final Logger LOG = LoggerFactory.getLogger(TornFlussLogs.class);
    private static final String CLEAN_SHUTDOWN_MARK = ".fluss_cleanshutdown";
    private static final String RECOVERY_POINTS = "recovery-point-offset-checkpoint";

    private TornFlussLogs() {}

    public static void repair(Path tabletDirectory) throws IOException {
        boolean crashed = !Files.exists(tabletDirectory.resolve(CLEAN_SHUTDOWN_MARK));
        Map<TableBucket, Long> highWatermarks = new HashMap<>();
        for (Path table : Directories.list(tabletDirectory.resolve(HalfMadeTables.DATABASE), "*")) {
            for (Path log : Directories.list(table, FlussPaths.LOG_TABLET_DIR_PREFIX + "*")) {
                // Fluss lowers it to the log's end. A follower then cuts off what its leader does not have.
                highWatermarks.put(FlussPaths.parseTabletDir(log.toFile()).f1, Long.MAX_VALUE);
                if (crashed) {
                    repairLog(log);
                }
            }
        }
        if (crashed) {
            // Fluss rebuilds missing indexes only from these points on.
            Files.deleteIfExists(tabletDirectory.resolve(RECOVERY_POINTS));
        }
        // The old one may be torn, and it lags: it would hide acknowledged writes, or point into a trimmed segment.
        new OffsetCheckpointFile(tabletDirectory
                        .resolve(ReplicaManager.HIGH_WATERMARK_CHECKPOINT_FILE_NAME)
                        .toFile())
                .write(highWatermarks);
    }

    private static void repairLog(Path log) throws IOException {
        List<Path> segments = Directories.list(log, "*" + FlussPaths.LOG_FILE_SUFFIX);
        if (segments.isEmpty()) {
            return;
        }
        cutTail(segments.get(segments.size() - 1));
        // The segment before the last gets its final index entries without a sync.
        for (Path segment : segments.subList(Math.max(0, segments.size() - 2), segments.size())) {
            long baseOffset = FlussPaths.offsetFromFile(segment.toFile());
            Files.deleteIfExists(
                    FlussPaths.offsetIndexFile(log.toFile(), baseOffset).toPath());
            Files.deleteIfExists(
                    FlussPaths.timeIndexFile(log.toFile(), baseOffset).toPath());
        }
    }

    private static void cutTail(Path segment) throws IOException {
        MemorySegment bytes = MemorySegment.wrap(Files.readAllBytes(segment));
        long nextOffset = FlussPaths.offsetFromFile(segment.toFile());
        int whole = 0;
        for (LogRecordBatch batch = batchAt(bytes, whole);
                batch != null && batch.baseLogOffset() == nextOffset;
                batch = batchAt(bytes, whole)) {
            whole += batch.sizeInBytes();
            nextOffset = batch.nextLogOffset();
        }
        int badSize = statedSize(bytes, whole);
        if (badSize > 0 && batchAt(bytes, whole + badSize) != null) {
            throw damaged(segment, whole);
        }
        try (FileChannel channel = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            if (whole < bytes.size()) {
                LOG.info("Cutting {} torn bytes from {}", bytes.size() - whole, segment);
                channel.truncate(whole);
            }
            // A whole batch that the crash left unsynced is about to become visible.
            channel.force(true);
        }
    }

    /** Null unless a whole batch with the right checksum starts here. */
    private static @Nullable LogRecordBatch batchAt(MemorySegment bytes, int position) {
        if (statedSize(bytes, position) == 0) {
            return null;
        }
        byte magic = bytes.get(position + LogRecordBatchFormat.MAGIC_OFFSET);
        if (magic != LogRecordBatchFormat.LOG_MAGIC_VALUE_V0 && magic != LogRecordBatchFormat.LOG_MAGIC_VALUE_V1) {
            return null;
        }
        DefaultLogRecordBatch batch = new DefaultLogRecordBatch();
        batch.pointTo(bytes, position);
        return batch.isValid() ? batch : null;
    }

    /** The size that the header here gives its batch, or zero if no batch of that size fits. */
    private static int statedSize(MemorySegment bytes, int position) {
        int room = bytes.size() - position;
        if (room < LogRecordBatchFormat.V0_RECORD_BATCH_HEADER_SIZE) {
            return 0;
        }
        long size =
                (long) LogRecordBatchFormat.LOG_OVERHEAD + bytes.getInt(position + LogRecordBatchFormat.LENGTH_OFFSET);
        return size >= LogRecordBatchFormat.V0_RECORD_BATCH_HEADER_SIZE && size <= room ? (int) size : 0;
    }

    static StreamhouseException damaged(Path file, int position) {
        return new StreamhouseException(
                ErrorCode.INTERNAL_ERROR,
                file + " is damaged at byte " + position + ", and holds acknowledged writes after that",
                "Check the disk. Then restore the data directory from a backup, or start with a new one.");
    }
}
