package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.ColumnOrigin;
import io.streamhouse.connectors.cdc.capture.UnfitColumnException;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlErrors;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShapes;
import io.streamhouse.connectors.cdc.mysql.statement.Effect;
import io.streamhouse.connectors.cdc.mysql.value.CopyCells;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import io.streamhouse.storage.cut.DivergedException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@code ALTER TABLE} statements on one table with no rows logged between them, and how its rows can stay where they are.
 * The outcome is read from the catalog, which is ahead of the log: it is the outcome of these statements only if the log
 * has no other one up to {@link #position}.
 */
final class ColumnChanges {
    /** The table after the statements. */
    record Plan(MySqlMapping mapping, List<ColumnOrigin> origins) {}

    private final MySqlMapping before;
    private final MySqlServer server;
    private final MySqlLink link;
    /** The last one first. */
    private final Deque<Effect.Alter> statements = new ArrayDeque<>();

    private @Nullable Plan plan;
    private String obstacle = "";
    private long position;

    ColumnChanges(MySqlMapping before, MySqlServer server, MySqlLink link) {
        this.before = before;
        this.server = server;
        this.link = link;
    }

    /** Plans afresh. A failure is kept for later, since the statements still to come may explain what the catalog shows. */
    void add(Effect.Alter statement) throws SQLException {
        statements.push(statement);
        try {
            plan = read();
        } catch (DivergedException | UnfitColumnException | SQLException e) {
            plan = null;
            obstacle = e instanceof SQLException failure
                    ? "it was altered, and MySQL answered: " + MySqlErrors.message(failure)
                    : String.valueOf(e.getMessage());
        }
        position = server.end(link);
    }

    long position() {
        return position;
    }

    /** Throws {@link DivergedException} if the table needs a new copy. */
    Plan plan() {
        return Optional.ofNullable(plan).orElseThrow(() -> new DivergedException(obstacle));
    }

    private Plan read() throws SQLException {
        TableName name = before.shape().name();
        // A statement is logged before the catalog shows it, and keeps its lock until then.
        link.execute("SELECT 1 FROM " + MySqlLink.quote(name) + " LIMIT 0");
        MySqlShape shape = MySqlShapes.one(link, name)
                .filter(now -> now.refusal() == null)
                .orElseThrow(() -> new DivergedException("it was altered"));
        List<Integer> indexes = shape.columns().stream().map(this::indexBefore).toList();
        Map<String, String> asText = new HashMap<>();
        for (int place = 0; place < indexes.size(); place++) {
            String what = indexes.get(place) < 0
                    ? null
                    : before.asText()
                            .get(before.shape()
                                    .columns()
                                    .get(indexes.get(place))
                                    .name());
            if (what != null) {
                asText.put(shape.columns().get(place).name(), what);
            }
        }
        MySqlMapping after = MySqlMapping.of(shape.withCascades(before.shape().cascades()), asText);
        RowConverter converter = new RowConverter(after, server);
        List<ColumnOrigin> origins = new ArrayList<>();
        for (int index : indexes) {
            origins.add(index >= 0 ? ColumnOrigin.kept(index) : ColumnOrigin.added(initial(converter, origins.size())));
        }
        return new Plan(after, origins);
    }

    /** Follows the column's name back through the statements. It is -1 for one that they added. */
    private int indexBefore(SourceColumn column) {
        String name = column.name().toLowerCase(Locale.ROOT);
        int definitions = 0;
        boolean added = false;
        for (Iterator<Effect.Alter> back = statements.iterator(); back.hasNext() && !added; ) {
            Effect.Alter statement = back.next();
            definitions += statement.defined().contains(name) ? 1 : 0;
            added = statement.added().contains(name);
            name = statement.renamed().getOrDefault(name, name);
        }
        List<SourceColumn> old = before.shape().columns();
        int index = added
                ? -1
                : old.stream()
                        .map(each -> each.name().toLowerCase(Locale.ROOT))
                        .toList()
                        .indexOf(name);
        // The catalog shows only the last definition, and an earlier one may have changed values.
        if (definitions > 1
                || !(added ? column.computed().isEmpty() : index >= 0 && column.keepsValuesOf(old.get(index)))) {
            throw new DivergedException("column " + column.name() + " may have got values that are not in the log");
        }
        return index;
    }

    /** The server says what the default is, given any row. For a column that has none, it fails. */
    private @Nullable Object initial(RowConverter converter, int index) throws SQLException {
        MySqlShape shape = converter.mapping().shape();
        SourceColumn column = shape.columns().get(index);
        List<Optional<Object>> cells = link.query(
                "SELECT " + CopyCells.selected(column, "DEFAULT(" + MySqlLink.quote(column.name()) + ")") + " FROM "
                        + MySqlLink.quote(shape.name()) + " LIMIT 1",
                row -> Optional.ofNullable(CopyCells.read(column, row, 1)));
        if (cells.isEmpty()) {
            throw new DivergedException("it got a column and has no rows");
        }
        return converter.value(index, cells.get(0).orElse(null));
    }
}
