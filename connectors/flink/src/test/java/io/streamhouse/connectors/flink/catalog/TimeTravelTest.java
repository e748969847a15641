package io.streamhouse.connectors.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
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

/** Two faults of Flink's planner. When the first test fails, Flink is mended, and {@code PastSource} or {@link ForgottenTimes} can go. */
class TimeTravelTest {
    private static final String FIRST = " FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 00:00:01' ";
    private static final String SECOND = " FOR SYSTEM_TIME AS OF TIMESTAMP '1970-01-01 00:00:02' ";

    @Test
    void flinkMergesTwoTimesOfATableAndLosesTheTimeOfOneWithAnAlias() {
        TableEnvironment flink = flink((path, asked) -> asked);

        assertThat(times(flink, "SELECT n FROM t" + FIRST + "UNION ALL SELECT n FROM t" + SECOND))
                .containsExactly("t 1000");
        assertThat(times(flink, "SELECT n FROM t" + FIRST + "AS x")).containsExactly("t now");
    }

    @Test
    void aTableWithAnAliasKeepsItsTimeOrIsRefused() {
        TableEnvironment flink = flink(new ForgottenTimes()::meant);

        assertThat(times(flink, "SELECT x.n FROM t" + FIRST + "AS x, u" + SECOND + "AS y, v WHERE x.n = y.n"))
                .containsExactly("t 1000", "u 2000", "v now");
        assertThat(times(flink, "SELECT n FROM t" + SECOND + "AS x")).containsExactly("t 2000");
        assertThat(times(flink, "SELECT n FROM t AS x")).containsExactly("t now");
        assertThatThrownBy(() -> times(flink, "SELECT x.n FROM t" + FIRST + "AS x, t" + SECOND + "AS y"))
                .hasStackTraceContaining("is named at several times");
        assertThat(times(
                        flink,
                        "STATEMENT SET BEGIN INSERT INTO sink SELECT n FROM t" + FIRST
                                + "AS x; INSERT INTO sink SELECT n FROM u" + SECOND + "AS y; END"))
                .containsExactly("t 1000", "u 2000");
        flink.executeSql("CREATE TEMPORARY VIEW past AS SELECT n FROM t" + FIRST + "AS x");
        assertThat(times(flink, "SELECT n FROM u")).containsExactly("u now");
        assertThat(times(flink, "SELECT n FROM past")).containsExactly("t 1000");
    }

    private static List<String> times(TableEnvironment flink, String statement) {
        return Pattern.compile(
                        "TableSourceScan\\(table=\\[\\[past, default, (\\w+).*?fields=\\[n](, version=\\[(\\d+))?")
                .matcher(flink.executeSql("EXPLAIN " + statement)
                        .collect()
                        .next()
                        .toString())
                .results()
                .map(scan -> scan.group(1) + " " + (scan.group(3) == null ? "now" : scan.group(3)))
                .distinct()
                .sorted()
                .toList();
    }

    /** Its catalog has a table of any name. */
    private static TableEnvironment flink(BiFunction<ObjectPath, Long, Long> time) {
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
                return table(path, time.apply(path, null));
            }

            @Override
            public CatalogBaseTable getTable(ObjectPath path, long millis) {
                return table(path, time.apply(path, millis));
            }
        });
        flink.useCatalog("past");
        return flink;
    }

    private static CatalogTable table(ObjectPath path, Long millis) {
        return CatalogTable.newBuilder()
                .schema(Schema.newBuilder().column("n", "INT").build())
                .options(
                        path.getObjectName().equals("sink")
                                ? Map.of("connector", "blackhole")
                                : Map.of("connector", "datagen", "number-of-rows", "1"))
                .snapshot(millis)
                .build();
    }
}
