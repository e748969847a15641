package io.streamhouse.server.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.write.Change;
import io.streamhouse.catalog.write.RowSpool;
import io.streamhouse.catalog.write.WriteBatch;
import io.streamhouse.catalog.write.WriteProgress;
import io.streamhouse.catalog.write.WriteRequest;
import io.streamhouse.catalog.write.WriteTarget;
import io.streamhouse.sql.Cancellation;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class BatchWritesTest {
    private Workbench bench;

    @BeforeEach
    void start(@TempDir Path directory) {
        bench = new Workbench(directory);
    }

    @AfterEach
    void stop() throws SQLException {
        bench.close();
    }

    @Test
    void randomBatchesApplyOnceThroughCrashesRepeatsAndRewinds() {
        bench.run("CREATE TABLE t (id INT PRIMARY KEY, v BIGINT) WITH (version = 'v')");
        WriteTarget target = target("t", 2);
        Random random = new Random(8);
        WriteProgress progress = open(target, "w");
        Map<Integer, Long> model = new TreeMap<>();
        Map<WriteBatch.Point, Map<Integer, Long>> past = new LinkedHashMap<>();
        int crashes = 0;
        for (int sequence = 1; sequence <= 60; sequence++) {
            past.put(progress.point(), new TreeMap<>(model));
            WriteBatch batch = WriteBatch.of(sequence).withBookmark("at " + sequence);
            if (random.nextInt(5) == 0) {
                batch = batch.rewindingTo(List.copyOf(past.keySet()).get(random.nextInt(past.size())));
                model = new TreeMap<>(past.get(batch.rewindTo()));
            } else if (random.nextInt(15) == 0) {
                batch = batch.overwriting(true);
                model.clear();
                past.clear();
            }
            List<Object[]> rows = new ArrayList<>();
            for (int count = random.nextInt(8); count > 0; count--) {
                int id = random.nextInt(5);
                long version = random.nextInt(100);
                if (random.nextInt(3) == 0) {
                    rows.add(new Object[] {Change.DELETE, id, null});
                    model.remove(id);
                } else {
                    rows.add(new Object[] {Change.UPSERT, id, version});
                    model.merge(id, version, Math::max);
                }
            }
            int[] writesLeft = {random.nextInt(8)};
            bench.beforeWrite = () -> {
                if (writesLeft[0]-- == 0) {
                    throw new IllegalStateException("crash");
                }
            };
            try {
                write(target, "w", progress.epoch(), batch, rows);
            } catch (IllegalStateException e) {
                crashes++;
            }
            bench.beforeWrite = () -> {};
            if (random.nextBoolean()) {
                bench.restart();
                progress = open(target, "w");
            }
            progress = write(target, "w", progress.epoch(), batch, rows);
            assertThat(progress.bookmark()).isEqualTo("at " + sequence);
            assertThat(bench.run("SELECT id || '=' || v FROM t ORDER BY id"))
                    .isEqualTo(model.entrySet().stream().map(Object::toString).collect(Collectors.joining("; ")));
        }
        assertThat(crashes).isPositive();
    }

    @Test
    void appendsAreNotRepeatedAndGetDefaults() {
        bench.run("CREATE TABLE t (n INT, note TEXT DEFAULT 'none')");
        WriteTarget target = target("t", 1);
        long epoch = open(target, "w").epoch();
        List<Object[]> rows = List.of(new Object[] {Change.INSERT, 1}, new Object[] {Change.INSERT, 1});
        write(target, "w", epoch, WriteBatch.of(1).completeTo(77L), rows);
        bench.run("ALTER TABLE t RENAME n TO m; ALTER TABLE t ALTER m TYPE BIGINT; ALTER TABLE t RENAME TO u");
        bench.restart();
        assertThat(bench.tables.completeMicros(target.tableId())).hasValue(77);
        write(target, "w", epoch, WriteBatch.of(1), rows);
        write(target, "w", epoch, WriteBatch.of(2), List.<Object[]>of(new Object[] {Change.INSERT, 2}));
        assertThat(bench.tables.firstBatchMicros(
                        bench.catalog.reads().table(Workbench.APP, new TableReference("app", "u"))))
                .hasValue(Long.parseLong(bench.run("SELECT epoch_us(min(_valid_from)) FROM \"u$history\"")));
        assertThat(bench.run("SELECT * FROM u ORDER BY 1")).isEqualTo("1, none; 1, none; 2, none");
    }

    @Test
    void refusesWhatWouldBeWrong() {
        bench.run("CREATE TABLE t (n SMALLINT NOT NULL)");
        WriteTarget target = target("t", 1);
        long old = open(target, "w").epoch();
        long epoch = open(target, "w").epoch();
        Object[] good = {Change.INSERT, 1};
        assertThatThrownBy(() -> write(target, "w", old, WriteBatch.of(1), List.<Object[]>of(good)))
                .hasMessageContaining("opened again");
        assertThatThrownBy(() -> write(target, "other", 0, WriteBatch.of(1), List.<Object[]>of(good)))
                .hasMessageContaining("is not known");
        assertThatThrownBy(() -> write(target, "w", epoch, WriteBatch.of(2), List.<Object[]>of(good)))
                .hasMessageContaining("does not follow");
        Map<String, Object[]> bad = Map.of(
                "is no SMALLINT", new Object[] {Change.INSERT, 70_000},
                "cannot be NULL", new Object[] {Change.INSERT, null},
                "can only be inserted", new Object[] {Change.DELETE, 1});
        bad.forEach((message, row) -> assertThatThrownBy(
                        () -> write(target, "w", epoch, WriteBatch.of(1), List.of(good, row)))
                .hasMessageContaining(message));
        assertThat(bench.run("SELECT count(*) FROM t")).isEqualTo("0");
        bench.run("DROP TABLE t; CREATE TABLE t (n SMALLINT)");
        assertThatThrownBy(() -> open(target, "w")).hasMessageContaining("has been dropped");
    }

    @Test
    void theLedgerForgetsEndedWritersFirstAndStaysBounded() {
        WriterLedger ledger = WriterLedger.read(null).with(WriterLedger.Entry.first(1, "running"), id -> true);
        for (int job = 0; job < 1000; job++) {
            ledger = ledger.with(
                    WriterLedger.Entry.first(1, "job " + job)
                            .after(WriteBatch.of(1).ending(true), 0),
                    id -> true);
        }
        assertThat(ledger.find(1, "running")).isPresent();
        assertThat(ledger.writers()).hasSize(WriterLedger.MOST_ENDED + 1);
        for (int job = 0; job < 1000; job++) {
            ledger = ledger.with(WriterLedger.Entry.first(1, "cancelled " + job), id -> true);
        }
        assertThat(ledger.writers()).hasSize(WriterLedger.MOST_WRITERS);
        assertThatThrownBy(() -> WriterLedger.read("{\"format\":2,\"writers\":[]}"))
                .hasMessageContaining("format 2");
    }

    private WriteTarget target(String name, int columns) {
        Table table = bench.tables.names().require(Workbench.APP, new TableReference("app", name));
        return new WriteTarget(
                table.id(), table.name(), table.generation().schema().columns().subList(0, columns));
    }

    private WriteProgress open(WriteTarget target, String writer) {
        return bench.tables.batches().open(Workbench.APP, new WriteRequest(target, writer, 0, WriteBatch.of(0)));
    }

    /** Each row begins with its change. */
    private WriteProgress write(WriteTarget target, String writer, long epoch, WriteBatch batch, List<Object[]> rows) {
        try (RowSpool spool = new RowSpool(target.types(), Path.of("unused"))) {
            rows.forEach(row -> spool.add((Change) row[0], Arrays.copyOfRange(row, 1, row.length)));
            InputStream frames =
                    new SequenceInputStream(spool.contents(), new ByteArrayInputStream(new byte[] {-1, -1, -1, -1}));
            return bench.tables
                    .batches()
                    .write(
                            Workbench.APP,
                            new WriteRequest(target, writer, epoch, batch),
                            new RowFrames.Reader(frames, target.types()),
                            new Cancellation());
        }
    }
}
