package io.streamhouse.catalog.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.SourceKind;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.ingest.Writer;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A catalog with one source, shop, whose writer and tiering service the test plays. Time stands until it is moved. */
final class Fixture extends Clock implements AutoCloseable {
    static final Principal ADMIN = new Principal("admin", "default");
    static final TableSchema SCHEMA = new TableSchema(
            List.of(new Column(0, "id", DataType.Primitive.BIGINT), new Column(0, "price", new DataType.Decimal(9, 2))),
            List.of(0));

    final Catalog catalog;
    final long sourceId;
    Writer writer;
    private volatile Instant now = Instant.parse("2031-05-06T00:00:00Z");
    private final SourceKind kind;
    private long snapshots;

    Fixture(Path file) {
        this(file, SourceKind.POSTGRES);
    }

    Fixture(Path file, SourceKind kind) {
        this(clock -> new Catalog(file, clock), kind);
    }

    Fixture(Function<Clock, Catalog> open, SourceKind kind) {
        this.kind = kind;
        catalog = open.apply(this);
        sourceId = catalog.sources()
                .find(ADMIN, "shop")
                .orElseGet(() -> create("shop"))
                .id();
        writer = catalog.ingest().acquire(sourceId).writer();
    }

    SourceRecord create(String name) {
        return catalog.sources()
                .create(
                        ADMIN,
                        new SourceSpec(name, kind, "postgresql://u:secret@h/d", List.of(), "slot", Map.of()),
                        "postgresql://u@h:5432/d",
                        Map.of(),
                        Set.of(name));
    }

    void pass(long seconds) {
        now = now.plusSeconds(seconds);
    }

    Table copying(String name) {
        return catalog.ingest().startCopy(writer, new TableName("shop", name), SCHEMA, List.of());
    }

    Table live(String name) {
        Table table = copying(name);
        cut(Map.of(table, 0L));
        return table;
    }

    Cut cut(Map<Table, Long> offsets) {
        Map<Long, TablePoint> changed = new HashMap<>();
        offsets.forEach((table, offset) ->
                changed.put(table.id(), new TablePoint(table.generation().id(), offset, List.of())));
        long sequence = latest().sequence() + 1;
        long sync = catalog.ingest().awaitOrders(writer, Orders.NONE, 0).sync();
        catalog.ingest().publish(writer, new CutStep(sequence, sequence * 100, millis() * 1000, sync, changed, null));
        return latest();
    }

    Cut latest() {
        return catalog.store().image().cut(sourceId).cut();
    }

    /** Brings a table's warm tier, and maybe its cold one, to the latest cut. */
    LakeSnapshot tier(Table table, Tier tier) {
        LakeSnapshot snapshot = new LakeSnapshot(
                ++snapshots, latest().of(table.id()), table.generation().schema(), 1, 1, 1, 0);
        LakeSnapshot cold = tier == Tier.COLD
                ? snapshot
                : catalog.store().image().lakeOf(table).snapshot(Tier.COLD);
        catalog.tiering()
                .reportLake(
                        table.lake().id(), new LakeState("/lake/" + table.lake().folder(), snapshot, cold));
        return snapshot;
    }

    List<ReadPlan> plan(Tier tier, Duration freshness, String... names) {
        try (QueryPlan plan = catalog.reads()
                .plan(
                        new Session(ADMIN, "shop", tier, freshness),
                        Stream.of(names)
                                .map(name -> new TableReference(null, name))
                                .toList())) {
            return plan.tables();
        }
    }

    List<List<Object>> rows(String systemTable, String... columns) {
        SystemTable table = catalog.reads().systemTable(ADMIN, systemTable);
        List<String> names = table.columns().stream().map(Column::name).toList();
        return table.rows().stream()
                .map(row -> Stream.of(columns)
                        .map(column -> row[names.indexOf(column)])
                        .toList())
                .toList();
    }

    static void assertFails(ErrorCode code, String text, org.assertj.core.api.ThrowableAssert.ThrowingCallable action) {
        assertThatThrownBy(action).isInstanceOfSatisfying(StreamhouseException.class, failure -> {
            assertThat(failure.code()).isEqualTo(code);
            assertThat(StreamhouseException.describe(failure)).contains(text);
        });
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return this;
    }

    @Override
    public void close() throws SQLException {
        catalog.close();
    }
}
