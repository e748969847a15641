package io.streamhouse.catalog.service;

import static io.streamhouse.catalog.service.Fixture.ADMIN;
import static io.streamhouse.catalog.service.Fixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.Tier;
import io.streamhouse.catalog.tiering.TieringCatalog;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadPlanningTest {
    private Fixture shop;
    private Table orders;
    private Table stock;

    @BeforeEach
    void open(@TempDir Path folder) {
        shop = new Fixture(folder.resolve("catalog.db"));
        orders = shop.live("orders");
        stock = shop.live("Stock");
    }

    @Test
    void eachTierOfTheLakeSaysHowManyChangesItLacks() {
        shop.tier(orders, Tier.COLD);
        shop.cut(Map.of(orders, 5L));
        shop.tier(orders, Tier.WARM);
        shop.cut(Map.of(orders, 7L));
        assertThat(shop.rows("tiers", "table_name", "tier", "changes_behind"))
                .containsExactly(
                        List.of("Stock", "hot", 0L),
                        List.of("orders", "hot", 0L),
                        List.of("orders", "warm", 2L),
                        List.of("orders", "cold", 7L));
    }

    @AfterEach
    void close() throws SQLException {
        shop.close();
    }

    @Test
    void theTailRunsFromTheLakesCutToTheLatest() {
        shop.cut(Map.of(orders, 4L));
        LakeSnapshot lake = shop.tier(orders, Tier.WARM);
        shop.cut(Map.of(orders, 9L, stock, 2L));

        List<ReadPlan> plans = shop.plan(null, null, "ORDERS", "stock", "orders$WARM");

        assertThat(plans).extracting(ReadPlan::lake).containsExactly(lake, null, lake);
        assertThat(plans.subList(0, 2))
                .extracting(plan ->
                        new OffsetRange(plan.tail().from(), plan.tail().to().offset()))
                .containsExactly(new OffsetRange(4, 9), new OffsetRange(0, 2));
        assertThat(plans.get(2).tail()).isNull();
    }

    @Test
    void aSnapshotOfAnOlderGenerationIsNotMixedIn() {
        shop.tier(orders, Tier.WARM);
        shop.cut(Map.of(shop.copying("orders"), 3L));

        ReadPlan plan = shop.plan(null, Duration.ofHours(1), "orders").get(0);

        assertThat(plan.lake()).isNull();
        assertThat(plan.tail().from()).isZero();
    }

    @Test
    void aBoundTakesTheCheapestTierThatIsFreshEnough() {
        shop.tier(orders, Tier.COLD);
        shop.pass(100);
        shop.cut(Map.of(orders, 1L));
        shop.tier(orders, Tier.WARM);
        shop.pass(10);
        shop.cut(Map.of(orders, 2L));
        shop.pass(2);

        assertThat(Stream.of(200, 20, 5)
                        .map(seconds -> shop.plan(null, Duration.ofSeconds(seconds), "orders")
                                .get(0)
                                .tier()))
                .containsExactly(Tier.COLD, Tier.WARM, Tier.HOT);
        assertFails(
                ErrorCode.FRESHNESS_NOT_MET, "2000 ms behind", () -> shop.plan(null, Duration.ofSeconds(1), "orders"));
        assertFails(
                ErrorCode.FRESHNESS_NOT_MET, "warm tier", () -> shop.plan(Tier.WARM, Duration.ofSeconds(5), "orders"));
    }

    @Property(seed = "5", tries = 25)
    void aBoundNeverMixesCutsAndNeverServesAnOlderOne(@ForAll long seed) throws Exception {
        Path folder = Files.createTempDirectory("catalog");
        open(folder);
        Random random = new Random(seed);
        List<Cut> cuts = new ArrayList<>(List.of(shop.latest()));
        for (long step = 1; step <= 30; step++) {
            shop.pass(1);
            cuts.add(shop.cut(List.of(
                            Map.of(orders, step),
                            Map.of(stock, step),
                            Map.of(orders, step, stock, step),
                            Map.<Table, Long>of())
                    .get(random.nextInt(4))));
            shop.tier(random.nextBoolean() ? orders : stock, random.nextInt(4) == 0 ? Tier.COLD : Tier.WARM);
            Duration bound = Duration.ofSeconds(1 + random.nextInt(8));
            List<ReadPlan> plans = shop.plan(null, bound, "orders", "Stock");
            assertThat(cuts)
                    .anyMatch(cut -> cut.timeMicros() >= (shop.millis() - bound.toMillis()) * 1000
                            && plans.stream().allMatch(plan -> readsAt(plan, cut)));
        }
        close();
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(path -> path.toFile().delete());
        }
    }

    private static boolean readsAt(ReadPlan plan, Cut cut) {
        TablePoint point = cut.tables().get(plan.table().id());
        return plan.asOfMicros() == cut.timeMicros()
                && (plan.tail() == null
                        ? plan.lake().cut().reaches(point)
                        : plan.tail().to().equals(point) && plan.tail().from() <= point.offset());
    }

    @Test
    void anIdleTableIsFreshAndAStalledOneIsNot() {
        shop.tier(orders, Tier.WARM);
        shop.tier(stock, Tier.WARM);
        shop.pass(3000);
        shop.cut(Map.of());
        shop.pass(1);
        shop.cut(Map.of(orders, 1L));
        shop.pass(6);
        shop.cut(Map.of());
        shop.catalog.freshness().sample();
        shop.catalog.freshness().sample();

        assertThat(shop.rows("freshness", "table_name", "tier", "lag_ms", "p99_ms", "met", "breaches"))
                .contains(
                        List.of("Stock", "warm", 0L, 0L, true, 0L),
                        List.of("orders", "warm", 7000L, 7000L, false, 1L),
                        List.of("orders", "hot", 0L, 0L, true, 0L));
        assertThat(shop.rows("freshness_history", "table_name", "tier", "max_lag_ms", "breaches"))
                .contains(List.of("orders", "warm", 7000L, 1L));
        shop.pass(2);
        assertThat(shop.rows("freshness", "table_name", "tier", "met")).contains(List.of("Stock", "hot", false));
    }

    @Test
    void lagIsMeasuredByTheSourcesClock() {
        shop.pass(60);
        shop.catalog.vitals().probed(shop.sourceId, 0L, -60_000_000);
        assertThat(shop.rows("freshness", "tier", "lag_ms")).contains(List.of("hot", 0L));
    }

    @Test
    void aLateReportOfTheSameCutBringsBackNoOlderSnapshot() {
        LakeSnapshot replaced = shop.tier(orders, Tier.WARM);
        LakeSnapshot compacted = shop.tier(orders, Tier.COLD);
        LakeState latest = shop.catalog.store().image().lakeOf(orders).state();
        for (LakeState late : List.of(
                new LakeState("/lake", replaced, null),
                new LakeState("/lake", compacted, null),
                new LakeState("/lake", compacted, replaced))) {
            shop.catalog.tiering().reportLake(orders.lake().id(), late);
            assertThat(shop.catalog.store().image().lakeOf(orders).state()).isEqualTo(latest);
        }
    }

    @Test
    void aRunningQueryKeepsItsSnapshotAndItsLakeTable() {
        LakeSnapshot read = shop.tier(orders, Tier.WARM);
        QueryPlan query = shop.catalog.reads().plan(Session.of(ADMIN), List.of(new TableReference("shop", "orders")));
        TieringCatalog tiering = shop.catalog.tiering();

        assertThat(tiering.reportLake(orders.lake().id(), new LakeState("/lake", shop.tier(orders, Tier.WARM), null)))
                .containsExactly(read.id());
        shop.catalog.ingest().dropTable(shop.writer, orders.id());
        assertThat(tiering.awaitWork(-1, 0).retired()).doesNotContain(orders.lake());
        query.close();
        assertThat(tiering.awaitWork(-1, 0).retired()).contains(orders.lake());
    }

    @Test
    void whatCannotBeReadSaysWhy() {
        shop.live("STOCK");
        shop.catalog.ingest().refuse(shop.writer, new TableName("shop", "log"), "it has no primary key");

        assertThat(shop.plan(null, null, "Stock").get(0).table().id()).isEqualTo(stock.id());
        assertFails(ErrorCode.AMBIGUOUS_NAME, "shop.STOCK or shop.Stock", () -> shop.plan(null, null, "stock"));
        assertFails(ErrorCode.TABLE_NOT_FOUND, "Did you mean shop.orders?", () -> shop.plan(null, null, "ordrs"));
        assertFails(ErrorCode.TABLE_REFUSED, "no primary key", () -> shop.plan(Tier.WARM, null, "log"));
        assertFails(ErrorCode.TABLE_NOT_READY, "SYNC shop TO COLD", () -> shop.plan(null, null, "orders$cold"));
        shop.catalog.accounts().createWorkspace("other", false);
        assertFails(
                ErrorCode.TABLE_NOT_FOUND,
                "shop.orders",
                () -> shop.catalog
                        .reads()
                        .table(Session.of(new Principal("admin", "other")), new TableReference("shop", "orders")));
    }

    @Test
    void aSessionWithABoundNeverGoesBackInTime() {
        Table orders = shop.live("orders");
        shop.tier(orders, Tier.WARM);
        shop.pass(10);
        shop.cut(Map.of(orders, 5L));
        Session tight = Session.of(Fixture.ADMIN).withSchema("shop").withFreshness(Duration.ofSeconds(1));
        Session loose = tight.withFreshness(Duration.ofHours(1));
        assertThat(plan(loose).get(0).tier()).isEqualTo(Tier.WARM);
        assertThat(plan(tight.after(plan(tight)).withFreshness(Duration.ofHours(1)))
                        .get(0)
                        .tail()
                        .to()
                        .offset())
                .isEqualTo(5);
    }

    @Test
    void aMomentKeepsItsCutAndItsSnapshotsUntilItLapses() {
        Table orders = shop.live("orders");
        long snapshot = shop.tier(orders, Tier.WARM).id();
        Session held = Session.of(Fixture.ADMIN)
                .withSchema("shop")
                .withMoment(shop.catalog.moments().hold(Fixture.ADMIN));
        shop.cut(Map.of(orders, 5L));
        shop.tier(orders, Tier.WARM);
        assertThat(plan(held).get(0).tail().to().offset()).isZero();
        Supplier<List<Long>> pinned = () -> shop.catalog
                .tiering()
                .reportLake(
                        orders.lake().id(),
                        shop.catalog.store().image().lakeOf(orders).state());
        assertThat(pinned.get()).containsExactly(snapshot);
        assertFails(
                ErrorCode.NOT_FOUND,
                "lapsed",
                () -> plan(Session.of(new Principal("other", "default")).withMoment(held.moment())));
        shop.pass(121);
        shop.catalog.moments().sweep();
        assertThat(pinned.get()).isEmpty();
        assertFails(ErrorCode.NOT_FOUND, "lapsed", () -> plan(held));
    }

    private List<ReadPlan> plan(Session session) {
        try (QueryPlan plan = shop.catalog.reads().plan(session, List.of(new TableReference(null, "orders")))) {
            return plan.tables();
        }
    }
}
