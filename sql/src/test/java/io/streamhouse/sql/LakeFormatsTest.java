package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.TableSchema;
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
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The files that the lake's own writers make give DuckDB the same values as the tail does. */
class LakeFormatsTest extends WithShop {
    @ParameterizedTest
    @CsvSource({"ICEBERG, false", "PAIMON, false", "ICEBERG, true", "PAIMON, true"})
    void agreeWithTheTailOnEveryTypeAlsoWhenFiltered(LakeFormat format, boolean renamed, @TempDir Path scratch) {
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
                TableCut cut = new TableCut(1, 1, 1, table.id(), rows.size());
                lake.commit(null, cut, renamed ? underOtherNames(table.schema()) : table.schema(), rows.iterator());
                lake.commit(cut, cut, table.schema(), Collections.emptyIterator());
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

    @ParameterizedTest
    @EnumSource(LakeFormat.class)
    void areReadUnderALaterSchemaBeforeAndAfterTheLakeHasIt(LakeFormat format, @TempDir Path scratch) {
        Lakes lakes = new Lakes(
                new LocalFileStore(), shop.lakeDirectory.toString(), new MemoryPointers(new Faults()), scratch);
        Generation first = shop.generation(1, "id INTEGER", "vol INTEGER", "note VARCHAR");
        List<Column> old = first.schema().columns();
        List<Column> columns = new ArrayList<>(List.of(
                old.get(0),
                old.get(1).withName("litres").widenedTo(DataType.Primitive.BIGINT),
                new Column(4, "note", DataType.Primitive.VARCHAR)));
        Generation second = new Generation(first.id(), new TableSchema(columns, List.of(0)));
        columns.add(new Column(5, "tags", DataType.parse("DATE[]")).withInitial(Arrays.asList(1, null)));
        Generation third = new Generation(first.id(), new TableSchema(columns, List.of(0)));
        LakeTarget target = new LakeTarget(first.id(), "t" + first.id(), new LakeLayout(format, false, null, null));
        try (LakeTable lake = lakes.open(target)) {
            shop.upsert(first, 1, 1, 10, "old");
            shop.upsert(first, 1, 2, 20, "old");
            TableCut cut = new TableCut(1, 1, 1, first.id(), 2);
            lake.commit(
                    null,
                    cut,
                    first.schema(),
                    Stream.of(1, 2)
                            .map(id -> RowChange.put(first.schema(), new Object[] {id, 10 * id, "old"}, 0))
                            .iterator());
            LakeSnapshot narrow =
                    shop.snapshot(first, 2, lakes.scan(target, lake.state().warm()));
            shop.upsert(first, 2, 3, 30, "old");
            shop.pin("shop.t", first, narrow, 2);
            assertThat(shop.rows("SELECT sum(vol), max(note) FROM t")).containsExactly("[60, old]");

            Object[] wide = {2, 5_000_000_000L, "new"};
            shop.upsert(second, 3, wide);
            lake.commit(
                    cut,
                    new TableCut(2, 3, 3, first.id(), 5, 1),
                    second.schema(),
                    Stream.of(wide, new Object[] {3, 30L, null})
                            .map(row -> RowChange.put(second.schema(), row, 0))
                            .iterator());
            LakeSnapshot mixed =
                    shop.snapshot(second, 5, lakes.scan(target, lake.state().warm()));
            shop.upsert(third, 4, 4, 40L, null, null);
            for (LakeSnapshot snapshot : List.of(narrow, mixed)) {
                shop.pin("shop.t", third, snapshot, 4);
                assertThat(shop.rows("FROM t ORDER BY id"))
                        .containsExactly(
                                "[1, 10, null, [1970-01-02, null]]",
                                "[2, 5000000000, new, [1970-01-02, null]]",
                                "[3, 30, null, [1970-01-02, null]]",
                                "[4, 40, null, null]");
                assertThat(shop.rows("SELECT id FROM t WHERE litres > 3000000000"))
                        .containsExactly("[2]");
                assertThat(shop.rows("FROM t WHERE id = 1")).containsExactly("[1, 10, null, [1970-01-02, null]]");
            }
        }
    }

    static TableSchema underOtherNames(TableSchema schema) {
        return new TableSchema(
                schema.columns().stream()
                        .map(column -> column.withName("former " + column.name()))
                        .toList(),
                schema.key());
    }

    private static String literal(String type, int id) {
        try (Answer answer = shop.open("SELECT hex(CAST(one AS VARCHAR)) FROM tail WHERE id = " + id)) {
            return "CAST(decode(unhex('" + answer.result().next()[0] + "')) AS " + type + ")";
        }
    }
}
