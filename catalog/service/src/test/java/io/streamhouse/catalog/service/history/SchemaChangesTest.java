package io.streamhouse.catalog.service.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.catalog.table.TableSchema;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaChangesTest {
    private static final Column ID = new Column(1, "id", DataType.Primitive.BIGINT);
    private static final Column SIZE = new Column(2, "size", DataType.Primitive.INTEGER);
    private static final TableSchema FIRST = keyedByFirst(ID, SIZE);

    @Test
    void inPlaceAColumnIsKnownByItsId() {
        assertThat(changes(false, ID.withName("key"), SIZE.withName("length").widenedTo(DataType.Primitive.BIGINT)))
                .containsExactly("RENAMED key id key", "RENAMED length size length", "RETYPED length INTEGER BIGINT");
        assertThat(changes(false, ID, SIZE.withId(3)))
                .containsExactly("DROPPED size INTEGER null", "ADDED size null INTEGER");
    }

    @Test
    void throughACopyItIsAlsoKnownByItsName() {
        assertThat(changes(true, ID, new Column(3, "size", DataType.Primitive.VARCHAR)))
                .containsExactly("RETYPED size INTEGER VARCHAR");
        assertThat(changes(true, ID, SIZE.withId(3), SIZE.withName("old")))
                .containsExactly("ADDED size null INTEGER", "RENAMED old size old");
        assertThat(changes(true, SIZE, ID)).containsExactly("REKEYED null id size");
    }

    private static List<String> changes(boolean copied, Column... columns) {
        return SchemaChanges.between(FIRST, keyedByFirst(columns), copied, 1).stream()
                .map(each -> each.kind() + " " + each.column() + " " + each.before() + " " + each.after())
                .toList();
    }

    private static TableSchema keyedByFirst(Column... columns) {
        return new TableSchema(List.of(columns), List.of(0));
    }
}
