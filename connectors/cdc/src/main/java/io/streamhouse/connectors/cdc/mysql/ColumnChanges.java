package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.ColumnOrigin;
import io.streamhouse.connectors.cdc.capture.UnfitColumnException;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShapes;
import io.streamhouse.connectors.cdc.mysql.statement.Effect;
import io.streamhouse.connectors.cdc.mysql.value.CopyCells;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import io.streamhouse.storage.cut.DivergedException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Works out, from an {@code ALTER TABLE} and the table's shape after it, how the replica's rows can stay where they are. */
final class ColumnChanges {
    /**
     * The table after the statement.
     *
     * @param position the shape is wrong for this point of the log if the table is altered again up to here
     */
    record Planned(MySqlMapping mapping, List<ColumnOrigin> origins, long position) {}

    private ColumnChanges() {}

    /** Throws {@link DivergedException} if the table needs a new copy. */
    static Planned plan(MySqlMapping before, Effect.Alter statement, MySqlServer server, MySqlLink link)
            throws SQLException {
        TableName name = before.shape().name();
        // The statement is logged before the catalog shows it, and keeps its lock until then.
        link.execute("SELECT 1 FROM " + MySqlLink.quote(name) + " LIMIT 0");
        MySqlShape shape = MySqlShapes.one(link, name)
                .filter(now -> now.refusal() == null)
                .orElseThrow(() -> new DivergedException("it was altered"));
        List<String> oldNames = before.shape().columns().stream()
                .map(column -> column.name().toLowerCase(Locale.ROOT))
                .toList();
        List<Integer> indexes = new ArrayList<>();
        Map<String, String> asText = new HashMap<>();
        for (SourceColumn column : shape.columns()) {
            String lower = column.name().toLowerCase(Locale.ROOT);
            int index = statement.added().contains(lower)
                    ? -1
                    : oldNames.indexOf(statement.renamed().getOrDefault(lower, lower));
            SourceColumn old = index < 0 ? null : before.shape().columns().get(index);
            if (old == null
                    ? !statement.added().contains(lower) || !column.computed().isEmpty()
                    : !column.keepsValuesOf(old)) {
                throw new DivergedException("column " + column.name() + " may have got values that are not in the log");
            }
            if (old != null && before.asText().containsKey(old.name())) {
                asText.put(column.name(), before.asText().get(old.name()));
            }
            indexes.add(index);
        }
        MySqlMapping after = MySqlMapping.of(shape.withCascades(before.shape().cascades()), asText);
        RowConverter converter = new RowConverter(after, server);
        List<ColumnOrigin> origins = new ArrayList<>();
        for (int index : indexes) {
            int place = origins.size();
            origins.add(index >= 0 ? ColumnOrigin.kept(index) : ColumnOrigin.added(initial(converter, place, link)));
        }
        return new Planned(after, origins, server.end(link));
    }

    /** The server says what the default is, given any row. For a column that has none, it fails. */
    private static @Nullable Object initial(RowConverter converter, int index, MySqlLink link) throws SQLException {
        MySqlShape shape = converter.mapping().shape();
        SourceColumn column = shape.columns().get(index);
        String value = "DEFAULT(" + MySqlLink.quote(column.name()) + ")";
        List<Optional<Object>> cells = link.query(
                "SELECT " + CopyCells.selected(column, value) + " FROM " + MySqlLink.quote(shape.name()) + " LIMIT 1",
                row -> Optional.ofNullable(CopyCells.read(column, row, 1)));
        if (cells.isEmpty()) {
            throw new DivergedException("it got a column and has no rows");
        }
        try {
            return converter.value(index, cells.get(0).orElse(null));
        } catch (UnfitColumnException e) {
            throw new DivergedException(String.valueOf(e.getMessage()));
        }
    }
}
