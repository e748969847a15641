package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.history.VersionSchema;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.storage.file.LocalFileStore;
import io.streamhouse.storage.lake.Faults;
import io.streamhouse.storage.lake.LakeScan;
import io.streamhouse.storage.lake.LakeTable;
import io.streamhouse.storage.lake.Lakes;
import io.streamhouse.storage.lake.MemoryPointers;
import io.streamhouse.storage.lake.RowChange;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Collections;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A query for one key reads only the row groups that EXPLAIN says: it still answers once all others are wiped out. */
class VersionIndexTest extends WithShop {
    private static final int VERSIONS = 200_000;
    private static final Pattern READ = Pattern.compile("history: reads 1 of 1 file, 1 of (\\d+) row groups");

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, BIGINT, 20000, true",
        "ICEBERG, UUID, 20000, false",
        "ICEBERG, VARCHAR, 1, false",
        "PAIMON, VARCHAR, 20000, false",
        "PAIMON, UUID, 20000, true",
        "PAIMON, BIGINT, 1, true"
    })
    void oneKeyAsOfATimeReadsOneRowGroup(
            LakeFormat format, String type, int keys, boolean renamed, @TempDir Path scratch) throws Exception {
        Generation table = shop.generation(1, "id " + type, "v BIGINT");
        Generation versions = new Generation(table.id(), VersionSchema.of(table.schema()));
        int each = VERSIONS / keys;
        Lakes lakes = new Lakes(
                new LocalFileStore(), shop.lakeDirectory.toString(), new MemoryPointers(new Faults()), scratch);
        LakeTarget target = new LakeTarget(table.id(), "t" + table.id(), new LakeLayout(format, false, null, null));
        LakeScan scan;
        try (LakeTable lake = lakes.open(target)) {
            TableCut cut = new TableCut(1, 1, 1, table.id(), 0);
            // Files of an earlier schema are read by their field ids.
            lake.commit(
                    null,
                    cut,
                    renamed ? LakeFormatsTest.underOtherNames(versions.schema()) : versions.schema(),
                    Stream.iterate(0L, n -> n < VERSIONS, n -> n + 1)
                            .map(n ->
                                    new Object[] {n % each, n % each + 1, key(type, n / each), n * 0x9E3779B97F4A7C15L})
                            .map(row -> RowChange.put(versions.schema(), row, 0))
                            .iterator());
            lake.commit(cut, cut, versions.schema(), Collections.emptyIterator());
            scan = lakes.scan(target, lake.state().warm());
        }
        Remembered.versions(shop, "shop.t", table, shop.snapshot(versions, 0, scan), each);
        int wanted = VERSIONS / 2 + 3;
        Object key = key(type, wanted / each);
        String where = " WHERE id = " + (key instanceof Long ? key : "'" + key + "'");
        String query = "SELECT v FROM t FOR SYSTEM_TIME AS OF make_timestamp(" + wanted % each + ")" + where;

        String plan = shop.rows("EXPLAIN " + query).toString();
        Matcher read = READ.matcher(plan);
        assertThat(read.find()).as(plan).isTrue();
        assertThat(wipeAllBut(scan.files().get(0).location(), wanted))
                .isGreaterThan(1)
                .isEqualTo(Integer.parseInt(read.group(1)) - 1);
        assertThat(shop.rows(query)).containsExactly("[" + wanted * 0x9E3779B97F4A7C15L + "]");
        if (keys > 1) {
            assertThat(shop.rows("FROM \"t$history\"" + where)).hasSize(each);
            assertThat(shop.rows("FROM \"t$history\" WHERE id = '" + key(type, -1) + "'"))
                    .isEmpty();
        }
        assertThat(shop.failure("SELECT max(v) FROM \"t$history\"")).isNotNull();
    }

    private static Object key(String type, long number) {
        return switch (type) {
            case "UUID" -> new UUID(number * 900_000_000_000_000L, number);
            case "VARCHAR" -> "key " + (1_000_000 + number);
            default -> number;
        };
    }

    /** Overwrites every row group but the one with that row, and counts them. */
    private static int wipeAllBut(String file, long row) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement();
                ResultSet groups = statement.executeQuery("""
                        SELECT max(row_group_num_rows), min(least(nullif(dictionary_page_offset, 0), data_page_offset)),
                          sum(total_compressed_size) FROM parquet_metadata(%s) GROUP BY row_group_id ORDER BY row_group_id""".formatted(SqlText.string(file)));
                RandomAccessFile bytes = new RandomAccessFile(file, "rw")) {
            int wiped = 0;
            for (long first = 0; groups.next(); first += groups.getLong(1)) {
                if (row < first || row >= first + groups.getLong(1)) {
                    bytes.seek(groups.getLong(2));
                    bytes.write(new byte[groups.getInt(3)]);
                    wiped++;
                }
            }
            return wiped;
        }
    }
}
