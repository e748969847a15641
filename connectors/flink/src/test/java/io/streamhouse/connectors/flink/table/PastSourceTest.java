package io.streamhouse.connectors.flink.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.junit.jupiter.api.Test;

class PastSourceTest {
    /** When this fails, Flink is mended and {@link PastSource} can go. */
    @Test
    void flinkTakesOneTableAtTwoTimesForTheSameScan() {
        TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        flink.getConfig().set("table.local-time-zone", "UTC");
        flink.registerCatalog("past", new GenericInMemoryCatalog("past") {
            @Override
            public CatalogTableStatistics getTableStatistics(ObjectPath path) {
                return CatalogTableStatistics.UNKNOWN;
            }

            @Override
            public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
                return CatalogColumnStatistics.UNKNOWN;
            }

            @Override
            public CatalogBaseTable getTable(ObjectPath path) {
                return getTable(path, 0);
            }

            @Override
            public CatalogBaseTable getTable(ObjectPath path, long millis) {
                return CatalogTable.newBuilder()
                        .schema(Schema.newBuilder().column("n", "INT").build())
                        .options(Map.of("connector", "datagen", "number-of-rows", "1"))
                        .snapshot(millis)
                        .build();
            }
        });
        flink.useCatalog("past");

        String plan = flink.explainSql("""
                SELECT n FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 00:00:01'
                UNION ALL SELECT n FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 00:00:02'""");

        assertThat(plan).contains("version=[1000]").doesNotContain("version=[2000]");
    }
}
