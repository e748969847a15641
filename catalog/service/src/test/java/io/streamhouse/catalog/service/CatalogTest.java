package io.streamhouse.catalog.service;

import static io.streamhouse.catalog.service.Fixture.ADMIN;
import static io.streamhouse.catalog.service.Fixture.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.Slas;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.catalog.tiering.TieringWork;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogTest {
    @TempDir
    Path folder;

    private Fixture shop;

    @BeforeEach
    void open() {
        shop = new Fixture(folder.resolve("a ?odd# name.db"));
    }

    @AfterEach
    void close() throws SQLException {
        shop.close();
    }

    @Test
    void everythingStoredIsThereAfterARestart() throws SQLException {
        Table orders = shop.live("orders");
        shop.catalog.ingest().dropTable(shop.writer, shop.live("gone").id());
        shop.cut(Map.of(orders, 7L));
        shop.catalog.tiering().swapPointer(orders.lake().id(), null, "v1");
        shop.catalog
                .tiering()
                .reportCost(orders.lake().id(), new MaintenanceCost(MaintenanceCost.Task.COMMIT, 1, 100, 1, 0, 5));
        shop.catalog
                .tiering()
                .reportCost(orders.lake().id(), new MaintenanceCost(MaintenanceCost.Task.COMPACTION, 1, 50, 1, 2, 5));
        shop.tier(orders, Tier.COLD);
        shop.catalog.sources().pauseTiering(true);
        Image before = shop.catalog.store().image();

        close();
        open();

        assertThat(shop.catalog.store().image())
                .extracting(Image::globals, Image::tables, Image::lakes, Image::cuts)
                .containsExactly(before.globals(), before.tables(), before.lakes(), before.cuts());
        assertThat(shop.rows("maintenance", "task", "write_amplification"))
                .containsExactly(List.of("commit", 1.5), List.of("compaction", 1.5));
    }

    @Test
    void onlyTheNewestWriterPublishesAndOnlyTheNextCut() {
        Table orders = shop.live("orders");
        Writer old = shop.writer;
        shop.writer = shop.catalog.ingest().acquire(shop.sourceId).writer();
        CutStep next = new CutStep(2, 0, Long.MAX_VALUE, 0, Map.of(), null);

        assertFails(
                ErrorCode.WRITER_FENCED,
                "newer writer",
                () -> shop.catalog.ingest().publish(old, next));
        assertFails(
                ErrorCode.WRITER_FENCED,
                "newer writer",
                () -> shop.catalog.ingest().dropTable(old, orders.id()));
        shop.catalog.ingest().publish(shop.writer, next);
        assertThatThrownBy(() -> shop.catalog.ingest().publish(shop.writer, next))
                .hasMessageContaining("does not follow");
        shop.catalog.sources().setGoal(ADMIN, "shop", SourceRecord.Goal.PAUSED);
        assertFails(
                ErrorCode.WRITER_FENCED, "paused", () -> shop.catalog.ingest().acquire(shop.sourceId));
    }

    @Test
    void aReplacedCopyCannotEnterACut() {
        Table first = shop.copying("orders");
        Table second = shop.copying("orders");

        assertThatThrownBy(() -> shop.cut(Map.of(first, 1L))).hasMessageContaining("was not given");
        assertThat(shop.catalog.store().image().generationsInUse())
                .contains(second.generation().id())
                .doesNotContain(first.generation().id());
    }

    @Test
    void aColumnKeepsItsIdOnlyWithItsNameAndType() {
        shop.live("orders");
        TableSchema retyped = new TableSchema(
                List.of(
                        new Column(0, "price", DataType.Primitive.VARCHAR),
                        Fixture.SCHEMA.columns().get(0)),
                List.of(1));

        assertThat(shop.catalog
                        .ingest()
                        .startCopy(shop.writer, new TableName("shop", "orders"), retyped, List.of())
                        .generation()
                        .schema()
                        .columns())
                .extracting(Column::id)
                .containsExactly(3, 1);
    }

    @Test
    void aSchemaBelongsToOneSource() {
        shop.catalog.ingest().refuse(shop.writer, new TableName("shop_sales", "leads"), "no key");
        shop.create("shop_hr");

        assertFails(ErrorCode.ALREADY_EXISTS, "belongs to source shop", () -> shop.create("shop_sales"));
        assertFails(
                ErrorCode.ALREADY_EXISTS,
                "belongs to source shop_hr",
                () -> shop.catalog.ingest().refuse(shop.writer, new TableName("shop_hr", "t"), "no key"));
        assertFails(ErrorCode.ALREADY_EXISTS, "already a source", () -> shop.create("SHOP"));
        assertFails(ErrorCode.INVALID_REQUEST, "name of a source", () -> shop.create("sys"));
    }

    @Test
    void aTablesOwnOptionsWinAndAnotherLayoutIsAnotherLakeTable() {
        Table orders = shop.live("orders");
        shop.catalog.sources().setOptions(orders, Map.of("warm", "1m"));
        shop.catalog.sources().setOptions(ADMIN, "shop", Map.of("warm", "2s", "hot", "400ms", "lake", "Paimon"));

        TieringWork work = shop.catalog.tiering().awaitWork(-1, 0);
        assertThat(work.retired()).contains(orders.lake());
        assertThat(work.tables().get(0).lake().layout().format()).isEqualTo(LakeFormat.PAIMON);
        assertThat(work.tables().get(0).slas())
                .isEqualTo(new Slas(Duration.ofMillis(400), Duration.ofMinutes(1), Duration.ofHours(1)));
        assertThat(shop.catalog.tiering().swapPointer(orders.lake().id(), null, "late"))
                .isFalse();
        shop.catalog.sources().setOptions(orders, Map.of("warm", "default"));
        assertThat(shop.rows("freshness", "tier", "sla_ms")).contains(List.of("warm", 2000L));
    }

    @ParameterizedTest
    @CsvSource({
        "wram, 5s, Did you mean warm?",
        "warm, soon, not a duration",
        "warm, 2d, longer than a day",
        "hot, 1ms, tighter",
        "lake, delta, 'or ''paimon'''",
        "cold_location, here, absolute path",
        "partition_by, day(id), cannot be partitioned",
        "max_retained_log, 1GB, option of a source",
        "max_retained_log, 12, not a size"
    })
    void aBadOptionIsNamedAndChangesNothing(String name, String value, String text) {
        Table orders = shop.live("orders");
        Image before = shop.catalog.store().image();

        assertFails(
                ErrorCode.INVALID_OPTION, text, () -> shop.catalog.sources().setOptions(orders, Map.of(name, value)));
        assertThat(shop.catalog.store().image()).isSameAs(before);
    }

    @Test
    void syncWaitsForItsMarkerThenTheCopyThenTheLake() {
        Table orders = shop.copying("orders");
        Iterator<Runnable> steps = List.<Runnable>of(
                        () -> shop.cut(Map.of()),
                        () -> shop.cut(Map.of(orders, 5L)),
                        () -> {
                            assertThat(shop.catalog
                                            .tiering()
                                            .awaitWork(-1, 0)
                                            .tables()
                                            .get(0)
                                            .flushTo())
                                    .isEqualTo(Tier.COLD);
                            shop.tier(orders, Tier.WARM);
                        },
                        () -> shop.tier(orders, Tier.COLD))
                .iterator();

        assertThat(shop.catalog
                        .syncs()
                        .sync(ADMIN, "shop", Tier.COLD, () -> steps.next().run()))
                .extracting(Table::state)
                .containsExactly(Table.State.LIVE);
        assertThat(steps).isExhausted();
    }

    @Test
    void syncDoesNotWaitForWhatWillNotCome() {
        shop.live("orders");
        shop.catalog.sources().pauseTiering(true);
        assertFails(
                ErrorCode.TIERING_PAUSED,
                "RESUME",
                () -> shop.catalog.syncs().sync(ADMIN, "shop", Tier.WARM, () -> shop.cut(Map.of())));
        shop.catalog.ingest().reportFailure(shop.writer, "connection refused");
        assertFails(
                ErrorCode.SOURCE_FAILING,
                "connection refused",
                () -> shop.catalog.syncs().sync(ADMIN, "shop", Tier.HOT, () -> shop.pass(20)));
        shop.catalog.sources().setGoal(ADMIN, "shop", SourceRecord.Goal.PAUSED);
        assertFails(
                ErrorCode.SOURCE_PAUSED, "RESUME", () -> shop.catalog.syncs().sync(ADMIN, "shop", Tier.HOT, () -> {}));
    }

    @Test
    void aStoreOfFormatTwoHasItsHistory() throws Exception {
        Path file = folder.resolve("old.db");
        try (InputStream dump = getClass().getResourceAsStream("catalog-format-2.sql")) {
            run(file, new String(dump.readAllBytes(), UTF_8));
        }
        try (Fixture old = new Fixture(file)) {
            assertThat(old.rows("history_gaps", "gap_to"))
                    .containsExactly(List.of(old.latest().timeMicros()));
            assertThat(old.catalog
                            .tiering()
                            .awaitWork(-1, 0)
                            .tables()
                            .get(1)
                            .history()
                            .pieces())
                    .extracting(piece -> piece.stretch().changes().to().offset())
                    .containsExactly(7L, 5L);
        }
    }

    @Test
    void aStoreOfFormatOneOpensAndANewerOneIsRefused() throws Exception {
        Path file = folder.resolve("old.db");
        try (InputStream dump = getClass().getResourceAsStream("catalog-format-1.sql")) {
            run(file, new String(dump.readAllBytes(), UTF_8));
        }
        try (Fixture old = new Fixture(file)) {
            ReadPlan plan = old.plan(null, null, "orders").get(0);
            assertThat(plan.schema().columns())
                    .extracting(column -> column.type().sql())
                    .containsExactly("INTEGER", "DECIMAL(9,2)", "VARCHAR[]");
            assertThat(plan.lake().rows()).isEqualTo(2);
            assertThat(plan.table().slas().warm()).isEqualTo(Duration.ofSeconds(2));
            assertFails(ErrorCode.TABLE_REFUSED, "no primary key", () -> old.plan(null, null, "log"));
            old.catalog.tiering().awaitWork(-1, 0);
            assertThat(old.rows("history", "retention")).containsOnly(List.of("90d"));
        }
        run(file, "INSERT INTO migrations VALUES (999)");
        assertFails(ErrorCode.FORMAT_TOO_NEW, "999", () -> new Fixture(file));
    }

    private static void run(Path file, String script) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
                var statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }
}
