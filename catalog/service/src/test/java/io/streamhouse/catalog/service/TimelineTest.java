package io.streamhouse.catalog.service;

import static io.streamhouse.catalog.service.Fixture.ADMIN;
import static io.streamhouse.catalog.service.Fixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.TieringCatalog;
import io.streamhouse.catalog.tiering.TieringWork;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the catalog keeps, and lets go, for the sake of history. */
class TimelineTest {
    private static final TableReference ORDERS = new TableReference("shop", "orders");

    private Fixture shop;
    private Table orders;
    private TieringCatalog tiering;

    @BeforeEach
    void open(@TempDir Path folder) {
        shop = new Fixture(folder.resolve("catalog.db"));
        tiering = shop.catalog.tiering();
        orders = shop.live("orders");
    }

    @AfterEach
    void close() throws SQLException {
        shop.close();
    }

    @Test
    void aGenerationAndItsLastSnapshotStayUntilHistoryHasTheirRows() {
        change(orders, 10);
        LakeSnapshot last = shop.tier(orders, Tier.WARM);
        Table copy = recopy();

        assertThat(tiering.reportLake(copy.lake().id(), new LakeState("/lake", shop.tier(copy, Tier.WARM), null)))
                .containsExactly(last.id());
        assertThat(shop.catalog.store().image().generationsInUse())
                .contains(orders.generation().id());

        tierHistory();
        assertThat(tiering.reportLake(copy.lake().id(), new LakeState("/lake", shop.tier(copy, Tier.WARM), null)))
                .isEmpty();
        assertThat(shop.catalog.store().image().generationsInUse())
                .doesNotContain(orders.generation().id());
    }

    @Test
    void aGenerationWhoseLogIsLostBecomesAGap() {
        long known = change(orders, 10);
        recopy();
        plan(HistoryRequest.asOf(ORDERS, known));

        loseLog(orders);

        assertFails(
                ErrorCode.TIME_NOT_KEPT,
                "gap from 2031-05-06 00:00:00.000000",
                () -> plan(HistoryRequest.asOf(ORDERS, known)));
        assertThat(plan(HistoryRequest.asOf(ORDERS, shop.latest().timeMicros())).stretches())
                .hasSize(1);
        assertThat(shop.catalog.store().image().generationsInUse())
                .doesNotContain(orders.generation().id());
    }

    @Test
    void onlySoManyGenerationsWaitForHistory() {
        long first = shop.latest().timeMicros();
        for (int copies = 0; copies < 502; copies++) {
            recopy();
        }
        tiering.awaitWork(-1, 0);

        assertThat(shop.catalog.store().image().generationsInUse())
                .hasSizeBetween(500, 501)
                .doesNotContain(orders.generation().id());
        assertFails(
                ErrorCode.TIME_NOT_KEPT,
                "until 2031-05-06 00:00:30.000000",
                () -> plan(HistoryRequest.asOf(ORDERS, first)));
    }

    @Test
    void aMomentWaitsForATimeThatHadPassedWhenItWasTakenAndThatItsCutLacks() throws Exception {
        long cut = change(orders, 10);
        shop.pass(1);
        Session session = Session.of(ADMIN).withMoment(shop.catalog.moments().hold(ADMIN));
        FutureTask<QueryPlan> planning = new FutureTask<>(() ->
                shop.catalog.reads().plan(session, List.of(ORDERS), List.of(HistoryRequest.asOf(ORDERS, cut + 1))));
        Thread query = new Thread(planning);
        query.start();
        while (query.isAlive() && query.getState() != Thread.State.TIMED_WAITING) {
            Thread.yield();
        }
        long next = change(orders, 20);

        try (QueryPlan plan = planning.get()) {
            assertThat(plan.histories().get(0).asOfMicros()).isEqualTo(next);
            assertThat(plan.tables().get(0).asOfMicros()).isEqualTo(cut);
        }
    }

    @Test
    void aRangeMustNotCrossAGap() {
        long known = change(orders, 10);
        recopy();

        assertFails(
                ErrorCode.TIME_NOT_KEPT,
                "gap from 2031-05-06 00:00:10.000001 until 2031-05-06 00:00:20.000000",
                () -> plan(new HistoryRequest(ORDERS, known, shop.latest().timeMicros())));
    }

    @Test
    void turningHistoryOffDeletesItAndTurningItOnBeginsAnother() {
        long before = change(orders, 10);
        LakeTarget volume = tierHistory();

        shop.catalog.sources().setOptions(ADMIN, "shop", Map.of("history", "off"));
        assertThat(tiering.awaitWork(-1, 0).retired()).containsExactly(volume);
        assertFails(ErrorCode.TIME_NOT_KEPT, "keeps no history", () -> plan(HistoryRequest.all(ORDERS)));

        long since = change(orders, 20);
        shop.catalog.sources().setOptions(orders, Map.of("history", "1d"));
        change(orders, 30);
        HistoryPlan plan = plan(HistoryRequest.asOf(ORDERS, since));
        assertThat(plan.stretches().get(0).changes().from()).isEqualTo(20);
        assertFails(ErrorCode.TIME_NOT_KEPT, "reaches from", () -> plan(HistoryRequest.asOf(ORDERS, before)));
    }

    @Test
    void aBusyTableKeepsFewVolumesAndAQueryKeepsItsOwn() {
        shop.catalog.sources().setOptions(orders, Map.of("history", "160s"));
        change(orders, 1);
        LakeTarget first = tierHistory();
        try (QueryPlan query =
                shop.catalog.reads().plan(Session.of(ADMIN), List.of(), List.of(HistoryRequest.all(ORDERS)))) {
            for (int offset = 2; offset < 60; offset++) {
                change(orders, offset);
                tierHistory();
            }
            assertThat(query.histories().get(0).volumes().get(0).target()).isEqualTo(first);
            assertThat(tiering.awaitWork(-1, 0).retired()).isNotEmpty().doesNotContain(first);
        }
        assertThat(tiering.awaitWork(-1, 0).retired()).contains(first);
        assertThat(plan(HistoryRequest.all(ORDERS)).volumes()).hasSizeBetween(4, 9);
    }

    @Test
    void aTableIsReadFromItsOldLakeTableUntilTheNewOneHasItsRows() {
        LakeSnapshot old = shop.tier(orders, Tier.WARM);
        shop.catalog.sources().setOptions(orders, Map.of("deletion_vectors", "true"));
        LakeTarget abandoned = tiering.awaitWork(-1, 0).tables().get(0).lake();
        shop.catalog.sources().setOptions(orders, Map.of("lake", "paimon"));

        TieringWork work = tiering.awaitWork(-1, 0);
        TieringWork.Item move = work.tables().get(0);
        assertThat(work.retired()).containsExactly(abandoned);
        assertThat(move.origin().lake()).isEqualTo(old);
        assertThat(shop.plan(null, null, "orders").get(0).table().lake()).isEqualTo(orders.lake());

        tiering.reportLake(move.lake().id(), new LakeState("/paimon", old, null));
        assertThat(shop.plan(null, null, "orders").get(0).table().lake()).isEqualTo(move.lake());
        assertThat(tiering.awaitWork(-1, 0).retired()).contains(orders.lake());
    }

    @Test
    void historyIsWrittenSeldomUnlessMuchIsWaiting() {
        assertThat(tiering.awaitWork(-1, 0).tables())
                .as("work for a table that has not changed")
                .hasSize(1);
        change(orders, 10);
        assertThat(tiering.awaitWork(-1, 0).tables().get(1).slas().warm())
                .isBetween(Duration.ofSeconds(40), Duration.ofSeconds(70));
        change(orders, 1_000_000);
        assertThat(tiering.awaitWork(-1, 0).tables().get(1).slas().warm())
                .isEqualTo(orders.slas().warm());
    }

    @Test
    void versionsWithEventTimesArePlannedInTheOrderOfTheirArrival(@TempDir Path folder) throws SQLException {
        shop.close();
        shop = new Fixture(folder.resolve("native.db"), SourceKind.NATIVE);
        tiering = shop.catalog.tiering();
        TableSchema schema = new TableSchema(
                List.of(new Column(0, "id", DataType.Primitive.BIGINT), new Column(0, "day", DataType.Primitive.DATE)),
                List.of(0));
        Table table = shop.catalog.ingest().startCopy(shop.writer, new TableName("shop", "orders"), schema, List.of());
        shop.catalog.sources().setOptions(table, Map.of("event_time", "day", "history", "64s"));
        change(table, 0);
        change(table, 10);
        tiering.awaitWork(-1, 0);
        change(table, 20);
        TieringWork.Item later = tiering.awaitWork(-1, 0).tables().stream()
                .filter(item -> item.history() != null && item.cut().offset() == 20)
                .findAny()
                .orElseThrow();
        LakeSnapshot ahead = new LakeSnapshot(1, later.cut(), later.generation().schema(), 1, 1, 1, 0);
        tiering.reportLake(later.lake().id(), new LakeState("/history", ahead, ahead));

        HistoryPlan plan = plan(HistoryRequest.all(ORDERS));
        assertThat(plan.volumes()).isEmpty();
        assertThat(plan.stretches())
                .extracting(stretch -> stretch.changes().from())
                .containsExactly(0L, 10L);
        tierHistory();
        assertThat(plan(HistoryRequest.all(ORDERS)).volumes()).hasSize(2);
    }

    @Test
    void badOptionsAreRefused() {
        SourceRules sources = shop.catalog.sources();
        assertFails(
                ErrorCode.INVALID_OPTION,
                "not a duration",
                () -> sources.setOptions(orders, Map.of("history", "long")));
        assertFails(
                ErrorCode.INVALID_OPTION, "under a second", () -> sources.setOptions(orders, Map.of("history", "5ms")));
        assertFails(
                ErrorCode.INVALID_OPTION,
                "cannot have an event_time",
                () -> sources.setOptions(orders, Map.of("event_time", "id")));
        assertFails(
                ErrorCode.INVALID_OPTION,
                "cannot have an event_time",
                () -> sources.setOptions(ADMIN, "shop", Map.of("event_time", "id")));
    }

    /** Returns the time of a cut, ten seconds on, that has the table at the offset. */
    private long change(Table table, long offset) {
        shop.pass(10);
        return shop.cut(Map.of(table, offset)).timeMicros();
    }

    private Table recopy() {
        Table copy = shop.copying("orders");
        change(copy, 5);
        return copy;
    }

    /** Plays the tiering service for the volumes, and returns the last that had work. */
    private LakeTarget tierHistory() {
        LakeTarget last = null;
        for (TieringWork.Item item : tiering.awaitWork(-1, 0).tables()) {
            if (item.history() != null && !item.history().pieces().isEmpty()) {
                LakeSnapshot snapshot = new LakeSnapshot(
                        item.cut().sequence(), item.cut(), item.generation().schema(), 1, 1, 1, 0);
                tiering.reportLake(item.lake().id(), new LakeState("/history", snapshot, snapshot));
                last = item.lake();
            }
        }
        return last;
    }

    private HistoryPlan plan(HistoryRequest request) {
        try (QueryPlan plan = shop.catalog.reads().plan(Session.of(ADMIN), List.of(), List.of(request))) {
            return plan.histories().get(0);
        }
    }

    @Test
    void aLostLogHasADatabaseCopiedAgainButNoTopicReadAgain() {
        IngestCatalog ingest = shop.catalog.ingest();
        SourceSpec spec = new SourceSpec("web", SourceKind.KAFKA, "kafka://h/clicks", List.of(), "", Map.of());
        Writer topic = ingest.acquire(shop.catalog
                        .sources()
                        .create(ADMIN, spec, spec.url(), Map.of(), Set.of("web"))
                        .id())
                .writer();
        Table clicks = ingest.startCopy(topic, new TableName("web", "clicks"), Fixture.SCHEMA, List.of());

        loseLog(orders);
        loseLog(clicks);

        assertThat(ingest.awaitOrders(shop.writer, Orders.NONE, 0).recopy()).containsOnlyKeys(orders.id());
        assertThat(ingest.awaitOrders(topic, Orders.NONE, 0).recopy()).isEmpty();
    }

    @Test
    void aJobThatHasBeenOvertakenMissesNoLogThatIsNeeded() {
        LakeState stale = new LakeState("/lake", shop.tier(orders, Tier.WARM), null);
        change(orders, 10);
        shop.tier(orders, Tier.WARM);

        tiering.reportLogLost(orders.lake().id(), stale, orders.generation().id());
        tiering.reportLogLost(orders.lake().id(), null, orders.generation().id());

        assertThat(shop.catalog
                        .ingest()
                        .awaitOrders(shop.writer, Orders.NONE, 0)
                        .recopy())
                .isEmpty();
    }

    private void loseLog(Table table) {
        tiering.reportLogLost(
                table.lake().id(),
                shop.catalog.store().image().lakeOf(table).state(),
                table.generation().id());
    }
}
