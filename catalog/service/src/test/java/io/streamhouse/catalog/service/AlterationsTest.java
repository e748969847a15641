package io.streamhouse.catalog.service;

import static io.streamhouse.catalog.service.Fixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.ingest.Alteration;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.CutStep;
import io.streamhouse.catalog.ingest.IngestCatalog;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.catalog.table.Tier;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlterationsTest {
    @TempDir
    Path directory;

    @Test
    void aSchemaAndItsMemoComeWithTheirCutAndIdsAreNeverGivenTwice() throws SQLException {
        TableSchema next;
        try (Fixture shop = new Fixture(directory.resolve("catalog"))) {
            Table orders = shop.live("orders");
            TableSchema abandoned = withNote(shop, orders);
            next = withNote(shop, orders);
            assertThat(List.of(abandoned.highestId(), next.highestId())).containsExactly(3, 4);
            assertThat(shop.plan(null, null, "orders").get(0).schema())
                    .isEqualTo(orders.generation().schema());
            alter(shop, orders, next);
            assertThatThrownBy(() -> alter(shop, orders, abandoned))
                    .hasMessageContaining("an id that it was not given");
        }
        try (Fixture shop = new Fixture(directory.resolve("catalog"))) {
            Assignment.Captured stored =
                    shop.catalog.ingest().acquire(shop.sourceId).tables().get(0);
            assertThat(stored.memo()).isEqualTo("altered");
            assertThat(shop.rows("schema_changes", "change", "column_name", "new_value"))
                    .containsExactly(List.of("added", "note", "VARCHAR[]"));
            assertThat(stored.table().generation().schema()).isEqualTo(next);
            assertThat(next.columns().get(2).initialValue()).isEqualTo(Arrays.asList("a\"", null));
        }
    }

    @Test
    void onlyATierThatIsAskedForByNameShowsTheEarlierSchema() throws SQLException {
        try (Fixture shop = new Fixture(directory.resolve("catalog"))) {
            Table orders = shop.live("orders");
            LakeSnapshot before = shop.tier(orders, Tier.COLD);
            TableSchema next = withNote(shop, orders);
            alter(shop, orders, next);
            ReadPlan relaxed = shop.plan(null, Duration.ofHours(1), "orders").get(0);
            assertThat(relaxed.schema()).isEqualTo(next);
            assertThat(relaxed.lake()).isEqualTo(before);
            assertThat(shop.plan(null, null, "orders$cold").get(0).schema()).isEqualTo(before.schema());
        }
    }

    @Test
    void tablesSwapNamesButTakeNoneThatIsInUse() throws SQLException {
        try (Fixture shop = new Fixture(directory.resolve("catalog"))) {
            Table left = shop.live("left");
            Table right = shop.live("right");
            shop.create("other");
            IngestCatalog ingest = shop.catalog.ingest();
            assertFails(
                    ErrorCode.ALREADY_EXISTS,
                    "shop.right",
                    () -> ingest.rename(shop.writer, Map.of(left.id(), right.name())));
            assertFails(
                    ErrorCode.ALREADY_EXISTS,
                    "source other",
                    () -> ingest.rename(shop.writer, Map.of(left.id(), new TableName("other", "left"))));
            ingest.rename(shop.writer, Map.of(left.id(), right.name(), right.id(), left.name()));
            assertThat(shop.plan(null, null, "left", "right"))
                    .extracting(plan -> plan.table().lake())
                    .containsExactly(right.lake(), left.lake());
        }
    }

    private static TableSchema withNote(Fixture shop, Table table) {
        List<Column> columns = new ArrayList<>(table.generation().schema().columns());
        columns.add(
                new Column(Column.NEW, "note", DataType.parse("VARCHAR[]")).withInitial(Arrays.asList("a\"", null)));
        return shop.catalog.ingest().evolve(shop.writer, table.id(), new TableSchema(columns, List.of(0)));
    }

    private static void alter(Fixture shop, Table table, TableSchema schema) {
        Cut last = shop.latest();
        TablePoint old = last.tables().get(table.id());
        TablePoint point = new TablePoint(old.generation(), old.offset(), List.of(), old.revision() + 1);
        shop.catalog
                .ingest()
                .publish(
                        shop.writer,
                        new CutStep(
                                last.sequence() + 1,
                                last.position(),
                                last.timeMicros(),
                                0,
                                Map.of(table.id(), point),
                                null,
                                Map.of(table.id(), new Alteration(schema, List.of(), "altered")),
                                List.of()));
    }
}
