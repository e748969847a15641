package io.streamhouse.server.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.cut.CutWriter;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import io.streamhouse.storage.hot.MemoryHotStore;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HotUpkeepTest {
    private static final TableSchema SCHEMA =
            new TableSchema(List.of(new Column(0, "id", DataType.Primitive.INTEGER)), List.of(0));

    @TempDir
    Path folder;

    private final MemoryHotStore hot = new MemoryHotStore();
    private Instant now = Instant.EPOCH;
    private Catalog catalog;
    private HotUpkeep upkeep;
    private Writer writer;

    @BeforeEach
    void open() {
        catalog = new Catalog(folder.resolve("catalog.db"), Clock.systemUTC());
        upkeep = new HotUpkeep(catalog.store()::image, hot, Duration.ofHours(1), () -> now);
    }

    @AfterEach
    void close() throws SQLException {
        catalog.close();
    }

    @Test
    void theLogIsTrimmedOnlyWhereTheLakeHasLongHadIt() {
        Table table = tableOfTenRows("off");
        assertThat(startAfter(table, Duration.ofDays(1)))
                .as("nothing is in the lake")
                .isZero();
        tier(table, 4);
        assertThat(startAfter(table, Duration.ofMinutes(59))).isZero();
        tier(table, 10);
        assertThat(startAfter(table, Duration.ofMinutes(2))).isEqualTo(4);
        assertThat(startAfter(table, Duration.ofMinutes(61))).isEqualTo(10);
    }

    @Test
    void theLogWaitsForHistory() {
        Table table = tableOfTenRows("90d");
        tier(table, 10);
        assertThat(startAfter(table, Duration.ofDays(1))).isZero();
    }

    @Test
    void aDroppedTablesGenerationGoesOnceItsQueriesHaveHadTime() {
        Table table = tableOfTenRows("off");
        catalog.ingest().dropTable(writer, table.id());
        pass(Duration.ofSeconds(10));
        assertThat(hot.generations()).hasSize(1);
        pass(Duration.ofMinutes(1));
        assertThat(hot.generations()).isEmpty();
    }

    /** The first cut has no rows, and the second has ten. */
    private Table tableOfTenRows(String history) {
        SourceSpec spec = new SourceSpec("shop", SourceKind.POSTGRES, "url", List.of(), "slot", Map.of());
        long source = catalog.sources()
                .create(new Principal("admin", "default"), spec, "url", Map.of("history", history), Set.of("shop"))
                .id();
        writer = catalog.ingest().acquire(source).writer();
        Table table = catalog.ingest().startCopy(writer, new TableName("shop", "orders"), SCHEMA, List.of());
        CutWriter cuts = new CutWriter(
                hot, writer.epoch(), Cut.NONE, step -> catalog.ingest().publish(writer, step));
        TableWriter rows = TableWriter.create(hot, table.generation(), writer.epoch());
        cuts.admit(table.id(), rows);
        cuts.publish(0);
        Stamp stamp = cuts.begin(1, 1);
        IntStream.range(0, 10).forEach(id -> rows.insert(new Object[] {id}, stamp));
        cuts.reach(1);
        cuts.publish(0);
        return table;
    }

    private void tier(Table table, long offset) {
        TableCut cut = new TableCut(offset, 1, 1, table.generation().id(), offset);
        LakeSnapshot snapshot = new LakeSnapshot(offset, cut, table.generation().schema(), offset, 1, 1, 0);
        catalog.tiering().reportLake(table.lake().id(), new LakeState("/lake", snapshot, null));
    }

    private long startAfter(Table table, Duration time) {
        pass(time);
        return hot.table(table.generation()).startOffset();
    }

    private void pass(Duration time) {
        upkeep.round();
        now = now.plus(time);
        upkeep.round();
    }
}
