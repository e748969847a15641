package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.TableCut;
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
import io.streamhouse.storage.lake.SampleValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The files that the lake's own writers make give DuckDB the same values as the tail does. */
class LakeFormatsTest extends WithShop {
    @ParameterizedTest
    @EnumSource(LakeFormat.class)
    void agreeWithTheTailOnEveryTypeAlsoWhenFiltered(LakeFormat format, @TempDir Path scratch) {
        Lakes lakes = new Lakes(
                new LocalFileStore(), shop.lakeDirectory.toString(), new MemoryPointers(new Faults()), scratch);
        SampleValues.byType().forEach((type, values) -> {
            Generation table = shop.generation(2, "id INTEGER", "k " + type, "one " + type, "many " + type + "[]");
            List<RowChange> rows = new ArrayList<>();
            for (Object value : values) {
                Object[] row = {rows.size(), value, value, Arrays.asList(value, null)};
                shop.upsert(table, 1, row);
                rows.add(RowChange.put(table.schema(), row, 0));
            }
            LakeTarget target = new LakeTarget(table.id(), "t" + table.id(), new LakeLayout(format, false, null, null));
            try (LakeTable lake = lakes.open(target)) {
                lake.commit(null, new TableCut(1, 1, 1, table.id(), rows.size()), table.schema(), rows.iterator());
                LakeScan scan = lakes.scan(target, lake.state().warm());
                shop.pin("shop.lake", table, shop.snapshot(table, rows.size(), scan), null, 1);
            }
            shop.pin("shop.tail", table, null, 1);

            assertThat(shop.rows("FROM lake ORDER BY id"))
                    .as(type)
                    .hasSameSizeAs(values)
                    .isEqualTo(shop.rows("FROM tail ORDER BY id"));
            List<String> literals = new ArrayList<>(type.matches("REAL|DOUBLE") ? List.of("0") : List.of());
            IntStream.range(0, values.size()).forEach(id -> literals.add(literal(type, id)));
            for (String literal : literals) {
                assertThat(shop.rows("SELECT count(*) FROM lake JOIN (FROM tail WHERE k = " + literal + ") USING (k)"))
                        .containsExactly("[1]");
                for (String filter : List.of("k = ", "one = ", "one > ", "one <= ")) {
                    String query = "SELECT id FROM %s WHERE " + filter + "%s ORDER BY id";
                    assertThat(shop.rows(query.formatted("lake", literal)))
                            .as("%s%.80s", filter, literal)
                            .isEqualTo(shop.rows(query.formatted("tail", literal)));
                }
            }
        });
    }

    private static String literal(String type, int id) {
        try (Answer answer = shop.open("SELECT hex(CAST(one AS VARCHAR)) FROM tail WHERE id = " + id)) {
            return "CAST(decode(unhex('" + answer.result().next()[0] + "')) AS " + type + ")";
        }
    }
}
