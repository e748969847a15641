package io.streamhouse.connectors.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.ingest.Assignment;
import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * All the tables of a source, kept in step with its catalog. For the log's thread alone, but for {@link #notices}.
 *
 * @param <S> the source's kind of shape
 * @param <T> its kind of capture
 */
public final class Captures<S extends Shape, T extends Capture<S, ?, ?>> implements AutoCloseable {
    private final IngestContext context;
    private final SourceSpec source;
    private final Function<TableName, T> create;
    private final Map<TableName, T> byName = new HashMap<>();
    /** Tables that the log has dropped or renamed, until they are gone or live again. MySQL may spell one in any case. */
    private final Set<String> explained = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private boolean logLost;
    private volatile List<String> notices = List.of();

    /** The function makes the capture for a table's name here. */
    public Captures(IngestContext context, Function<TableName, T> create) {
        this.context = context;
        this.source = context.source();
        this.create = create;
    }

    public void restore(List<Assignment.Captured> tables, boolean logIntact) throws SQLException {
        logLost = !logIntact && !tables.isEmpty();
        for (Assignment.Captured each : tables) {
            named(each.table().name()).restore(each, logIntact);
        }
    }

    private Capture<S, ?, ?> named(TableName name) {
        return byName.computeIfAbsent(name, create);
    }

    List<Capture<?, ?, ?>> all() {
        return List.copyOf(byName.values());
    }

    /** Gives each capture with its table's name here. */
    public void each(BiConsumer<TableName, T> visitor) {
        byName.forEach(visitor);
    }

    /**
     * Gives live tables new names here, by their old ones, all at once. A table that is in the way is dropped. If a name
     * belongs to another source, nothing is renamed, and the next look drops and copies the tables instead.
     */
    public void rename(Map<TableName, TableName> moves) {
        Map<Long, TableName> byId = new HashMap<>();
        Map<TableName, T> moved = new HashMap<>();
        moves.forEach((from, to) -> {
            T capture = requireNonNull(byName.get(from));
            byId.put(((Capture<S, ?, ?>) capture).id(), to);
            moved.put(to, capture);
            if (byName.containsKey(to) && !moves.containsKey(to)) {
                named(to).drop();
                byName.remove(to);
            }
        });
        try {
            context.catalog().rename(context.writer(), byId);
        } catch (StreamhouseException e) {
            if (e.code() != ErrorCode.ALREADY_EXISTS) {
                throw e;
            }
            moves.forEach(this::passPolicies);
            return;
        }
        byName.keySet().removeAll(moves.keySet());
        byName.putAll(moved);
        moved.keySet().forEach(name -> named(name).renamed(name));
    }

    /** For rows that go from one name here to another by way of a new copy. */
    public void passPolicies(TableName from, TableName to) {
        context.catalog().passPolicies(context.writer(), from, to);
        explain(from);
    }

    /** The source has said what became of the table, so no new one is taken for it. */
    public void explain(TableName name) {
        context.catalog().clearDoubts(context.writer(), name);
        explained.add(name.toString());
    }

    /** The source no longer has the table. Unless it is known why, it may be any of those that have come. */
    public void missing(TableName name) {
        if (!explained.contains(name.toString()) && (logLost || !named(name).identified())) {
            context.catalog().doubtPolicies(context.writer(), name);
        }
    }

    /** Whether anything may have happened since the last look, down to another server taking the source's place. */
    public boolean logLost() {
        return logLost;
    }

    /** About tables that have no place here, and so no row in the system tables. */
    public List<String> notices() {
        return notices;
    }

    /** Starts, restarts, refuses and drops tables to match the shapes. Returns each table's capture, by the key given. */
    public <K> Map<K, T> look(List<S> shapes, Function<S, K> key, Orders orders) throws SQLException {
        Map<TableName, S> placed = new LinkedHashMap<>();
        shapes.forEach(shape -> placed.put(source.localName(shape.name()), shape));
        return look(placed, key, orders);
    }

    /** The same, for shapes by the names that their tables are to have here. */
    public <K> Map<K, T> look(Map<TableName, S> shapes, Function<S, K> key, Orders orders) throws SQLException {
        Map<K, T> present = new HashMap<>();
        Set<TableName> names = new HashSet<>();
        List<String> homeless = new ArrayList<>();
        for (Map.Entry<TableName, S> each : shapes.entrySet()) {
            TableName name = each.getKey();
            S shape = each.getValue();
            try {
                named(name).look(shape, orders);
                present.put(key.apply(shape), requireNonNull(byName.get(name)));
                names.add(name);
            } catch (StreamhouseException e) {
                if (e.code() != ErrorCode.ALREADY_EXISTS) {
                    throw e;
                }
                homeless.add(shape.name() + " is not replicated. " + StreamhouseException.describe(e));
            }
        }
        List<TableName> gone =
                byName.keySet().stream().filter(name -> !names.contains(name)).toList();
        gone.forEach(this::missing);
        if (logLost) {
            context.catalog().doubtPolicies(context.writer(), null);
            logLost = false;
        }
        for (TableName name : gone) {
            named(name).drop();
            byName.remove(name);
        }
        Set<String> unsettled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.stream().filter(name -> named(name).live() == null).forEach(name -> unsettled.add(name.toString()));
        explained.retainAll(unsettled);
        notices = List.copyOf(homeless);
        return present;
    }

    @Override
    public void close() {
        all().forEach(Capture::close);
    }
}
