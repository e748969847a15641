package io.streamhouse.connectors.cdc.mysql.shape;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.Shape;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as the source's catalog describes it.
 *
 * @param columns all of them in order, with the invisible and the generated ones
 * @param key indexes of columns; empty if no unique index identifies its rows
 * @param ordered whether InnoDB keeps the rows in the ascending order of the whole key
 * @param cascades the changes to tables that change this one's rows unlogged
 * @param spellings by column and index, the true labels that a copy found for those that may be misspelt; null if no copy gave this shape
 */
public record MySqlShape(
        TableName name,
        List<SourceColumn> columns,
        List<Integer> key,
        boolean ordered,
        List<Cascade> cascades,
        @Nullable Map<String, Map<Integer, String>> spellings,
        @Nullable String refusal)
        implements Shape {
    public boolean sameColumnsAndKey(MySqlShape other) {
        return name.equals(other.name) && columns.equals(other.columns) && key.equals(other.key);
    }

    public MySqlShape withCascades(List<Cascade> next) {
        return new MySqlShape(name, columns, key, ordered, next, spellings, refusal);
    }

    public MySqlShape withSpellings(@Nullable Map<String, Map<Integer, String>> next) {
        return new MySqlShape(name, columns, key, ordered, cascades, next, refusal);
    }
}
