package io.streamhouse.storage.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.TableSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Example;

/** How every {@link Lake} takes a change of schema within a generation. */
public abstract class LakeEvolutionContract extends LakeFixture {
    private static final TableSchema NARROW = TableModel.schema(
            List.of(0), "id INTEGER", "small SMALLINT", "n INTEGER", "x REAL", "price DECIMAL(6,2)", "note VARCHAR");

    @Example
    public void theFilesStayWhenColumnsAreRenamedWidenedDroppedAndAdded() throws IOException {
        startGeneration(
                NARROW,
                List.of(
                        new Object[] {1, -7, Integer.MIN_VALUE, 0.1f, new BigDecimal("-1.25"), "gone"},
                        new Object[] {2, null, null, null, null, null}));
        LakeSnapshot before = warm();
        TableModel narrow = model;
        List<String> files = locations();
        List<Column> old = NARROW.columns();
        commit(model.evolvedTo(new TableSchema(
                List.of(
                        new Column(7, "note", Primitive.VARCHAR),
                        old.get(0).withName("n"),
                        old.get(1).widenedTo(Primitive.BIGINT),
                        old.get(2).withName("id").widenedTo(Primitive.BIGINT),
                        old.get(3).widenedTo(Primitive.DOUBLE),
                        old.get(4).widenedTo(new DataType.Decimal(30, 2))),
                List.of(1))));
        assertThat(locations()).isEqualTo(files);
        assertThat(model.spelledRows()).contains("[null, 1, -7, -2147483648, 0.10000000149011612, -1.25]");
        assertCurrent();

        restart();
        commit(model.with(
                List.<Object[]>of(
                        new Object[] {"new", 2, 1L << 40, 1L << 41, 0.1, new BigDecimal("12345678901234567890.12")}),
                List.of()));
        assertHolds(before, narrow);
        expireAllBut();
        restart();
        assertCurrent();
        complete(table.planCold());
        assertCurrent();
    }

    /** The first column of the current rows in which a column equals the number, by the format's own filter. */
    protected abstract List<Object> keysWhere(String column, long value) throws IOException;

    @Example
    public void otherEnginesFilterOldFilesByIdAndNotByName() throws IOException {
        startGeneration(
                TableModel.schema(List.of(0), "id BIGINT", "a INTEGER", "b BIGINT"),
                List.of(new Object[] {1L, 10, 100L}, new Object[] {2L, 20, 200L}));
        List<Column> old = model.schema().columns();
        TableSchema later = new TableSchema(
                List.of(
                        old.get(0).withName("a"),
                        old.get(1).withName("id").widenedTo(Primitive.BIGINT),
                        new Column(4, "b", Primitive.BIGINT)),
                List.of(0));
        commit(model.evolvedTo(later).with(List.<Object[]>of(new Object[] {3L, (1L << 32) + 10, 100L}), List.of()));
        assertThat(keysWhere("a", 2)).containsExactly(2L);
        assertThat(keysWhere("id", 10)).containsExactly(1L);
        assertThat(keysWhere("id", (1L << 32) + 10)).containsExactly(3L);
        assertThat(keysWhere("b", 100)).containsExactly(3L);
    }

    @Example
    public void anInitialValueIsWrittenIntoTheOldRows() throws IOException {
        fill(500);
        update(IntStream.range(0, 500).filter(id -> id % 7 == 0));
        List<Column> columns = new ArrayList<>(model.schema().columns());
        columns.add(new Column(4, "class", Primitive.VARCHAR).withInitial("std"));
        commit(model.evolvedTo(new TableSchema(columns, List.of(0)))
                .with(
                        List.of(new Object[] {3, 1, "a", null}, new Object[] {600, 1, "b", "first"}),
                        TableModel.simpleRows(IntStream.of(0, 499), "")));
        assertThat(model.spelledRows()).contains("[1, 20001, \"first 1\", \"std\"]", "[3, 1, \"a\", null]");
        assertCurrent();
    }

    @Example
    public void partitionsStayUntilTheirOwnColumnChanges() throws IOException {
        useLayout(new Partitioning(Partitioning.Transform.DAY, "day"), null);
        fill(30);
        List<String> files = locations();
        List<Column> columns = new ArrayList<>(model.schema().columns());
        columns.add(new Column(4, "more", Primitive.INTEGER));
        commit(model.evolvedTo(new TableSchema(columns, List.of(0))));
        assertThat(locations()).hasSize(3).isEqualTo(files);
        assertCurrent();

        columns.set(1, columns.get(1).withName("date"));
        commit(model.evolvedTo(new TableSchema(columns, List.of(0))));
        assertThat(locations()).hasSize(1);
        assertCurrent();
    }

    @Example
    public void aWiderKeyIsRefused() throws IOException {
        fill(3);
        List<Column> columns = new ArrayList<>(model.schema().columns());
        columns.set(0, columns.get(0).widenedTo(Primitive.BIGINT));
        assertThatThrownBy(() -> commit(model.evolvedTo(new TableSchema(columns, List.of(0)))))
                .hasMessageContaining("key column id");
        assertCurrent();
    }

    private List<String> locations() {
        return lake.scan(target, warm()).files().stream()
                .map(LakeScan.DataFile::location)
                .sorted()
                .toList();
    }
}
