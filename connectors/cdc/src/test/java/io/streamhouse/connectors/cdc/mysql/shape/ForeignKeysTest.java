package io.streamhouse.connectors.cdc.mysql.shape;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForeignKeysTest {
    private static final TableName TOP = new TableName("db", "a");
    private static final TableName MIDDLE = new TableName("db", "b");
    private static final TableName BOTTOM = new TableName("db", "c");

    @Test
    void aCascadePassesThroughTablesWhoseOwnChangesAreNotLogged() {
        ForeignKeys keys = new ForeignKeys(List.of(
                new ForeignKeys.Part(MIDDLE, 1, TOP, 0, "CASCADE", "CASCADE"),
                new ForeignKeys.Part(BOTTOM, 1, MIDDLE, 0, "SET NULL", "CASCADE")));
        // A new key at the top changes a column in the middle that the bottom does not refer to.
        assertThat(keys.into(BOTTOM))
                .containsExactly(new Cascade(TOP, true, List.of()), new Cascade(MIDDLE, true, List.of(0)));
        assertThat(keys.into(TOP)).isEmpty();
    }

    @Test
    void aRestrictionStopsItAndACycleEnds() {
        ForeignKeys keys = new ForeignKeys(List.of(
                new ForeignKeys.Part(TOP, 1, TOP, 0, "CASCADE", "NO ACTION"),
                new ForeignKeys.Part(MIDDLE, 1, TOP, 0, "RESTRICT", "RESTRICT")));
        assertThat(keys.into(TOP)).containsExactly(new Cascade(TOP, true, List.of()));
        assertThat(keys.into(MIDDLE)).isEmpty();
    }
}
