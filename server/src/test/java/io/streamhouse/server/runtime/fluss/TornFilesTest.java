package io.streamhouse.server.runtime.fluss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.server.runtime.Directories;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.apache.fluss.memory.UnmanagedPagedOutputView;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.record.MemoryLogRecordsCompactedBuilder;
import org.apache.fluss.row.encode.CompactedRowEncoder;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.server.Request;
import org.apache.zookeeper.server.persistence.FileTxnLog;
import org.apache.zookeeper.server.persistence.TxnLog;
import org.apache.zookeeper.txn.CreateSessionTxn;
import org.apache.zookeeper.txn.TxnHeader;

/** Logs that Fluss's and ZooKeeper's own code wrote, torn at any byte: cut short, or with the rest never written. */
class TornFilesTest {
    private static final int RECORDS = 4;

    private Path directory;

    @BeforeTry
    void createDirectory() throws IOException {
        directory = Files.createTempDirectory("torn");
    }

    @AfterTry
    void deleteDirectory() throws IOException {
        Directories.delete(directory);
    }

    @Property(tries = 150, seed = "11")
    void aFlussLogKeepsExactlyItsWholeBatches(@ForAll @IntRange(max = 1000) int permille, @ForAll boolean padded)
            throws Exception {
        byte[] whole = flussLog();
        int batchBytes = whole.length / RECORDS;
        int tear = whole.length * permille / 1000;
        Path segment = flussSegment(torn(whole, tear, padded));
        Path index = Files.createFile(segment.resolveSibling("00000000000000000000.index"));

        TornFlussLogs.repair(directory);

        assertThat(segment).hasBinaryContent(Arrays.copyOf(whole, tear / batchBytes * batchBytes));
        assertThat(index).doesNotExist();
    }

    @Example
    void damageBeforeTheLastBatchIsReportedAndLeftAlone() throws Exception {
        byte[] damaged = flussLog();
        damaged[damaged.length / 2 - 1] ^= 1;
        Path segment = flussSegment(damaged);

        assertThatThrownBy(() -> TornFlussLogs.repair(directory))
                .hasMessageContaining("damaged at byte " + damaged.length / RECORDS);
        assertThat(segment).hasBinaryContent(damaged);
    }

    @Property(tries = 150, seed = "12")
    void zooKeeperReadsExactlyTheWholeRecords(@ForAll @IntRange(max = 1000) int permille, @ForAll boolean padded)
            throws IOException {
        Path files = Files.createDirectories(directory.resolve("version-2"));
        FileTxnLog.setPreallocSize(0);
        try (FileTxnLog log = new FileTxnLog(files.toFile())) {
            for (int id = 1; id <= RECORDS; id++) {
                TxnHeader header = new TxnHeader(id, id, id, id, ZooDefs.OpCode.createSession);
                log.append(new Request(id, id, header.getType(), header, new CreateSessionTxn(id), id));
            }
            log.commit();
        }
        byte[] whole = Files.readAllBytes(files.resolve("log.1"));
        int fileHeaderBytes = 16;
        int tear = whole.length * permille / 1000;
        Files.write(files.resolve("log.1"), torn(whole, tear, padded));
        Path snapshot = Files.write(files.resolve("snapshot.0"), new byte[tear % 20]);

        TornZooKeeperFiles.repair(directory);

        int read = 0;
        try (FileTxnLog log = new FileTxnLog(files.toFile());
                TxnLog.TxnIterator records = log.read(1)) {
            for (boolean more = records.getHeader() != null; more; more = records.next()) {
                read++;
            }
        }
        assertThat(read).isEqualTo(Math.max(0, tear - fileHeaderBytes) / ((whole.length - fileHeaderBytes) / RECORDS));
        assertThat(snapshot).doesNotExist();
    }

    private static byte[] torn(byte[] whole, int tear, boolean padded) {
        return Arrays.copyOf(Arrays.copyOf(whole, tear), padded ? whole.length : tear);
    }

    private Path flussSegment(byte[] content) throws IOException {
        Path log = Files.createDirectories(directory.resolve("streamhouse/g1-1/log-0"));
        return Files.write(log.resolve("00000000000000000000.log"), content);
    }

    private static byte[] flussLog() throws Exception {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        for (long offset = 0; offset < RECORDS; offset++) {
            CompactedRowEncoder row = new CompactedRowEncoder(new DataType[] {DataTypes.BIGINT()});
            row.startNewRow();
            row.encodeField(0, -1L);
            try (MemoryLogRecordsCompactedBuilder batch =
                    MemoryLogRecordsCompactedBuilder.builder(1, 1024, new UnmanagedPagedOutputView(1024), false)) {
                batch.append(ChangeType.INSERT, row.finishRow());
                ByteBuffer built = batch.build().getByteBuf().nioBuffer();
                byte[] bytes = new byte[built.remaining()];
                built.get(bytes);
                log.writeBytes(ByteBuffer.wrap(bytes)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(0, offset)
                        .array());
            }
        }
        return log.toByteArray();
    }
}
