package io.streamhouse.server.runtime.fluss;

import io.streamhouse.server.runtime.Directories;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.Optional;
import java.util.zip.Adler32;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.SnapStream;
import org.apache.zookeeper.server.persistence.Util;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ZooKeeper refuses to start from a log whose header or last record is torn, or when its only snapshot is. It
 * acknowledges a change only after syncing it, so what is torn was never acknowledged and can go.
 */
final class TornZooKeeperFiles {
    private static final Logger LOG = LoggerFactory.getLogger(TornZooKeeperFiles.class);
    private static final int FILE_HEADER_BYTES = 16;
    private static final int RECORD_HEADER_BYTES = Long.BYTES + Integer.BYTES;
    private static final byte END_OF_RECORD = 'B';

    /** More than this after a bad record is not one torn write but damage, which must not be cut away unseen. */
    private static final int LARGEST_TEAR_BYTES = 256 << 10;

    private TornZooKeeperFiles() {}

    static void repair(Path directory) throws IOException {
        for (Path snapshot : Directories.list(files(directory), "snapshot.*")) {
            if (!SnapStream.isValidSnapshot(snapshot.toFile())) {
                LOG.info("Removing the unfinished {}", snapshot);
                Files.delete(snapshot);
            }
        }
        Optional<Path> newest = Directories.list(files(directory), "log.*").stream()
                .max(Comparator.comparingLong(
                        log -> Util.getZxidFromName(log.getFileName().toString(), "log")));
        if (newest.isPresent()) {
            cutTail(newest.get());
        }
    }

    static void syncSnapshots(Path directory) throws IOException {
        for (Path snapshot : Directories.list(files(directory), "snapshot.*")) {
            Directories.sync(snapshot);
        }
        Directories.sync(files(directory));
    }

    private static Path files(Path directory) {
        return directory.resolve(FileTxnSnapLog.version + FileTxnSnapLog.VERSION);
    }

    private static void cutTail(Path log) throws IOException {
        byte[] bytes = Files.readAllBytes(log);
        int whole = FILE_HEADER_BYTES;
        for (int size = recordSize(bytes, whole); size > 0; size = recordSize(bytes, whole)) {
            whole += size;
        }
        int written = bytes.length;
        while (written > 0 && bytes[written - 1] == 0) {
            written--;
        }
        if (written - whole > LARGEST_TEAR_BYTES) {
            throw TornFlussLogs.damaged(log, whole);
        }
        if (whole == FILE_HEADER_BYTES) {
            Files.delete(log);
            return;
        }
        try (FileChannel channel = FileChannel.open(log, StandardOpenOption.WRITE)) {
            if (written > whole) {
                LOG.info("Cutting {} torn bytes from {}", written - whole, log);
                channel.truncate(whole);
            }
            channel.force(true);
        }
    }

    /** Zero unless a whole record with the right checksum starts here. */
    private static int recordSize(byte[] bytes, int position) {
        int content = position + RECORD_HEADER_BYTES;
        if (content > bytes.length) {
            return 0;
        }
        ByteBuffer header = ByteBuffer.wrap(bytes, position, RECORD_HEADER_BYTES);
        long checksum = header.getLong();
        int length = header.getInt();
        if (length <= 0 || length >= bytes.length - content || bytes[content + length] != END_OF_RECORD) {
            return 0;
        }
        Adler32 actual = new Adler32();
        actual.update(bytes, content, length);
        return actual.getValue() == checksum ? RECORD_HEADER_BYTES + length + 1 : 0;
    }
}
