package io.streamhouse.storage.hot.fluss;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.Projection;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.storage.hot.EdgeValues;
import io.streamhouse.storage.lake.RandomEvolution;
import io.streamhouse.storage.lake.TableModel;
import io.streamhouse.storage.row.Key;
import io.streamhouse.storage.row.Version;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.fluss.memory.MemorySegment;
import org.apache.fluss.metadata.TableDescriptor;
import org.junit.jupiter.api.Test;

class RowLayoutTest {
    private final RowLayout layout = new RowLayout(EdgeValues.schema());

    private static Version decode(RowLayout layout, byte[] bytes) {
        return layout.decode(MemorySegment.wrap(bytes), 0, bytes.length);
    }

    @Test
    void rowsOfLayoutTwoAreReadAndWrittenByteForByte() throws IOException {
        List<String> golden;
        try (InputStream file = RowLayoutTest.class.getResourceAsStream("/hot/layout-2.hex")) {
            golden = new String(file.readAllBytes(), UTF_8).lines().toList();
        }
        List<Object[]> rows = EdgeValues.rows();
        List<String> encoded = rows.stream()
                .map(row -> layout.encode(Key.of(layout.schema(), row), new Version(row, 300, -2, 1, row[1] == null)))
                .map(HexFormat.of()::formatHex)
                .toList();
        assertThat(encoded).isEqualTo(golden);
        assertThat(golden.stream()
                        .map(line -> EdgeValues.show(
                                decode(layout, HexFormat.of().parseHex(line)).values())))
                .isEqualTo(rows.stream().map(EdgeValues::show).toList());
    }

    @Property(tries = 300, seed = "5")
    void anyRowComesBack(
            @ForAll long number,
            @ForAll double real,
            @ForAll byte[] bytes,
            @ForAll List<Integer> list,
            @ForAll long position,
            @ForAll boolean tombstone) {
        RowLayout mixed = new RowLayout(new TableSchema(
                List.of(
                        new Column(1, "a", Primitive.BLOB),
                        new Column(2, "b", Primitive.DOUBLE),
                        new Column(3, "c", new DataType.ListOf(Primitive.INTEGER)),
                        new Column(4, "d", Primitive.TIMESTAMP)),
                List.of(0)));
        Object[] row = {bytes, tombstone ? null : real, list, number};
        Version version = new Version(row, position, ~position, number, tombstone);

        assertThat(decode(mixed, mixed.encode(Key.of(mixed.schema(), row), version)))
                .usingRecursiveComparison()
                .isEqualTo(version);
    }

    @Property(tries = 300, seed = "6")
    void aRowIsReadUnderAnyLaterSchemaAndGivesItsKeyUnderAnyEarlierOne(@ForAll long seed) {
        RandomEvolution evolution = new RandomEvolution(new Random(seed));
        RowLayout early = new RowLayout(evolution.next(evolution.next(TableModel.SIMPLE)));
        RowLayout late = new RowLayout(evolution.next(evolution.next(early.schema())));
        Object[] old = evolution.row(early.schema(), 7);
        Key key = Key.of(early.schema(), old);
        assertThat(EdgeValues.show(decode(late, early.encode(key, new Version(old, 1, 2, 3, false)))
                        .values()))
                .isEqualTo(EdgeValues.show(
                        Projection.between(early.schema(), late.schema()).apply(old)));

        Version later = new Version(evolution.row(late.schema(), 7), 1, 2, 3, false);
        Version undone = decode(early, late.encode(key, later));
        assertThat(Key.of(
                        early.schema(), decode(early, early.encode(key, undone)).values()))
                .isEqualTo(key);
    }

    @Test
    void aNewerLayoutIsRefused() {
        RowLayout.checkVersion(layout.descriptor());
        TableDescriptor newer = TableDescriptor.builder(layout.descriptor())
                .customProperty("streamhouse.layout", "3")
                .build();

        assertThatThrownBy(() -> RowLayout.checkVersion(newer))
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.FORMAT_TOO_NEW));
    }
}
