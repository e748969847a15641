package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.Condition;
import io.streamhouse.catalog.engine.EngineCatalog;
import io.streamhouse.catalog.engine.EngineClient;
import io.streamhouse.catalog.engine.Reading;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.engine.ScanRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The routes that the connectors call, without an engine. */
class EngineRoutesIT {
    private final Streamhouse house = Shared.streamhouse();
    private final EngineClient client = new EngineClient(new CatalogEndpoint(house.url(), house.token()));
    private final EngineCatalog catalog = client.catalog();

    @Test
    void aMomentKeepsItsRowsAndThePastIsReadByTheServer() throws IOException {
        client.execute("CREATE SCHEMA engines; CREATE TABLE engines.t (id INT PRIMARY KEY, v TEXT) WITH (warm = '1h')");
        client.execute("INSERT INTO engines.t SELECT range, 'old' FROM range(200000); SYNC engines TO WARM");
        long before = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        client.execute("UPDATE engines.t SET v = 'new' WHERE id = 7");
        Reading held = Reading.latest("engines", "T").at(catalog.holdMoment());
        client.execute("DELETE FROM engines.t WHERE id = 7");
        long after = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());

        assertThat(catalog.schemas()).contains("engines", "sys");
        assertThat(catalog.tables("engines")).containsExactly("t");
        assertThat(catalog.describe(held).key()).containsExactly("id");
        assertThat(catalog.describe(Reading.latest("engines", "t$history")).columns())
                .extracting(Column::name)
                .containsExactly("id", "v", "_valid_from", "_valid_to");
        assertThat(catalog.describe(Reading.latest("engines", "t$changes")).key())
                .isEmpty();
        assertThat(catalog.describe(Reading.latest("sys", "tables")).writable()).isFalse();

        ScanPlan plan = catalog.plan(seven(held));
        assertThat(plan.files()).isNotEmpty();
        assertThat(rows(plan.rest(), plan.columns())).containsExactly("[new]");
        assertThat(rows(RowSplit.whole(seven(held.at(null))), plan.columns())).isEmpty();
        assertThat(rows(
                        catalog.plan(seven(new Reading("engines", "t", held.moment(), before)))
                                .rest(),
                        plan.columns()))
                .containsExactly("[old]");
        assertThat(rows(RowSplit.whole(seven(new Reading("engines", "t", held.moment(), after))), plan.columns()))
                .isEmpty();
        assertThat(rows(RowSplit.whole(new ScanRequest(held, List.of("v"), List.of(), null)), plan.columns()))
                .hasSize(200_000);
        assertThat(rows(RowSplit.whole(new ScanRequest(held, List.of(), List.of(), 3L)), List.of()))
                .hasSize(3);
        assertThatThrownBy(() -> rows(plan.rest(), List.of(new Column(1, "v", DataType.Primitive.BIGINT))))
                .hasMessageContaining("have changed");

        catalog.releaseMoment(held.moment());
        assertThatThrownBy(() -> catalog.plan(seven(held))).hasMessageContaining("lapsed");
        client.execute("DROP SCHEMA engines CASCADE");
    }

    private static ScanRequest seven(Reading reading) {
        Condition.Range only = Condition.Range.only(DataType.Primitive.INTEGER, 7);
        return new ScanRequest(reading, List.of("v"), List.of(new Condition("id", List.of(only), false)), null);
    }

    private List<String> rows(RowSplit split, List<Column> columns) throws IOException {
        List<String> rows = new ArrayList<>();
        try (RowFrames.Reader reader = client.rows(split, columns)) {
            for (Object[] row = reader.next(); row != null; row = reader.next()) {
                rows.add(Arrays.toString(row));
            }
        }
        return rows;
    }
}
