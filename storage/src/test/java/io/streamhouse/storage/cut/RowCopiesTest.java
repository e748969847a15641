package io.streamhouse.storage.cut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.cut.OffsetRange;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.storage.hot.LogRecord;
import io.streamhouse.storage.hot.MemoryHotStore;
import io.streamhouse.storage.row.Key;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A table without a key against a model: a list of rows. */
class RowCopiesTest {
    private static final Generation BAG = new Generation(
            1,
            RowCopies.schema(List.of(
                    new Column(1, "_ROW_copy", DataType.Primitive.VARCHAR),
                    new Column(2, "b", DataType.Primitive.VARCHAR))));
    private static final String[] VALUES = {null, "", "a", "aa"};
    private static final Stamp STAMP = new Stamp(1, 1);

    @Property(seed = "20310507", tries = 60)
    void equalRowsAreKeptAsOftenAsTheSourceHasThem(@ForAll long seed) {
        Random random = new Random(seed);
        MemoryHotStore hot = new MemoryHotStore();
        TableWriter writer = TableWriter.create(hot, BAG, 1);
        List<Object[]> model = new ArrayList<>();
        for (int step = 0; step < 600; step++) {
            Object[] row = {VALUES[random.nextInt(4)], VALUES[random.nextInt(4)]};
            int kind = model.isEmpty() ? 0 : random.nextInt(4);
            if (kind == 3) {
                writer.delete(model.remove(random.nextInt(model.size())), STAMP);
            } else if (kind == 2) {
                writer.update(model.set(random.nextInt(model.size()), row), row, STAMP);
            } else {
                model.add(row);
                writer.insert(row, STAMP);
            }
            if (random.nextInt(40) == 0) {
                writer = new TableWriter(hot.table(BAG), 1, writer.flush());
            }
        }
        Map<Key, List<Object>> stored = new HashMap<>();
        hot.table(BAG).read(new OffsetRange(0, writer.flush().offset()), record -> {
            Object[] values = record.version().values();
            stored.put(Key.of(BAG.schema(), values), Arrays.asList(values[0], values[1]));
            if (record.kind() == LogRecord.Kind.DELETE) {
                stored.remove(Key.of(BAG.schema(), values));
            }
        });
        assertThat(stored.values())
                .containsExactlyInAnyOrderElementsOf(
                        model.stream().map(Arrays::asList).toList());
    }

    @Test
    void removingOneCopyTooManyIsNoticed() {
        TableWriter writer = TableWriter.create(new MemoryHotStore(), BAG, 1);
        Object[] row = {"a", null};
        writer.insert(row, STAMP);
        writer.delete(row, STAMP);
        writer.delete(row, STAMP);
        assertThatThrownBy(writer::flush).isInstanceOf(DivergedException.class);
    }

    @Test
    void theMadeUpKeyAvoidsTheUsersNames() {
        assertThat(BAG.schema().keyColumns()).extracting(Column::name).containsExactly("_row_digest", "_row_copy_");
    }

    @Test
    void theDigestIsTheStoredOne() {
        Object[] row = {
            7, null, "é", -0.5, true, new UUID(1, 2), new byte[] {9}, new BigDecimal("2.56"), Arrays.asList(1L, null)
        };
        assertThat(new RowDigest().of(row, row.length)).hasToString("3e451394-5ccf-af6f-f735-98f35e7b4f14");
    }
}
