package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.ingest.Orders;
import io.streamhouse.catalog.ingest.SourceSpec;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.Checklist;
import io.streamhouse.connectors.cdc.capture.Captures;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlUrl;
import io.streamhouse.connectors.cdc.mysql.shape.Cascade;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShapes;
import io.streamhouse.storage.cut.Stamp;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Keeps the captures in step with the source's catalog, and hands each its changes. For the log's thread alone, but for {@link #notices}. */
final class FollowedTables {
    /** DDL is in the log, so the catalog is read in between only for what a session kept out of the log. */
    private static final long READ_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** A statement is logged a moment before the catalog shows it. */
    private static final long READ_AGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private record Dependent(Cascade cascade, MySqlCapture capture) {}

    private final SourceSpec source;
    private final MySqlUrl url;
    private final MySqlServer server;
    private final MySqlLink link;
    private final Captures<MySqlShape, MySqlCapture> captures;
    private final boolean foldsNames;
    private Map<TableName, MySqlCapture> byName = Map.of();
    private Map<TableName, List<Dependent>> byParent = Map.of();
    private List<MySqlShape> shapes = List.of();
    /** Whatever the shapes show was logged before this position. */
    private long shapesPosition;

    private long nextReadNanos;
    private final Set<MySqlCapture> unsettled = new HashSet<>();
    private boolean changed = true;
    private volatile List<String> notices = List.of();

    /** Statements on the link must give up soon on a lock, since the log waits for them. */
    FollowedTables(
            SourceSpec source,
            MySqlUrl url,
            MySqlServer server,
            MySqlLink link,
            Captures<MySqlShape, MySqlCapture> captures)
            throws SQLException {
        this.source = source;
        this.url = url;
        this.server = server;
        this.link = link;
        this.captures = captures;
        foldsNames = !link.text("SELECT @@lower_case_table_names").equals("0");
    }

    Captures<MySqlShape, MySqlCapture> captures() {
        return captures;
    }

    List<String> notices() {
        return Stream.concat(notices.stream(), captures.notices().stream()).toList();
    }

    /** The next look must read the catalog. */
    void catalogChanged() {
        changed = true;
    }

    /** The log has been applied up to the position. */
    void look(Orders orders, long position) throws SQLException {
        if (changed
                || byName.values().stream().anyMatch(MySqlCapture::needsLook)
                || (System.nanoTime() - nextReadNanos > 0 && position >= shapesPosition)) {
            read();
        }
        Map<TableName, MySqlShape> wanted = new LinkedHashMap<>();
        shapes.forEach(shape -> wanted.put(shape.name(), shape));
        Set<TableName> listed = Set.copyOf(wanted.keySet());
        if (position < shapesPosition) {
            // The catalog is ahead of the log, where the statements that altered or dropped a table are still to come.
            captures.each((name, capture) -> Optional.ofNullable(capture.live())
                    .map(MySqlMapping::shape)
                    .filter(known -> known.name().schema().equalsIgnoreCase(url.database()))
                    .ifPresent(known -> wanted.merge(
                            known.name(),
                            known,
                            (now, unused) -> now.cascades().equals(known.cascades()) ? known : now)));
        }
        Map<TableName, MySqlShape> placed = new LinkedHashMap<>();
        wanted.forEach((name, shape) -> placed.put(new TableName(source.name(), name.table()), shape));
        byName = captures.look(placed, shape -> folded(shape.name()), orders);
        // A new table may enter a cut before the next look, so this cannot wait until the old one is dropped.
        wanted.keySet().stream()
                .filter(name -> !listed.contains(name))
                .forEach(name -> captures.missing(placeOf(name)));
        byParent = new HashMap<>();
        if (MySqlSource.copiesAfterCascades(source)) {
            for (MySqlShape shape : wanted.values()) {
                Optional.ofNullable(byName.get(folded(shape.name())))
                        .ifPresent(capture -> shape.cascades()
                                .forEach(cascade -> byParent.computeIfAbsent(
                                                folded(cascade.parent()), none -> new ArrayList<>())
                                        .add(new Dependent(cascade, capture))));
            }
        }
    }

    private void read() throws SQLException {
        MySqlChecks.requireWholeRows(link, url, Checklist.strict());
        Selection selection = Selection.of(source, MySqlShapes.all(link, url.database()));
        shapes = selection.tables();
        notices = selection.notices();
        shapesPosition = server.end(link);
        nextReadNanos = System.nanoTime() + (changed ? READ_AGAIN_NANOS : READ_NANOS);
        changed = false;
    }

    private TableName folded(TableName name) {
        return foldsNames
                ? new TableName(
                        name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT))
                : name;
    }

    /** A renamed table is copied as a new one, which cannot be in a cut before the log has come to the statement. */
    void passPolicies(TableName from, TableName to) {
        // A server that folds names may keep the new one either way.
        Stream.of(to, folded(to))
                .distinct()
                .forEach(spelling -> captures.passPolicies(placeOf(from), placeOf(spelling)));
    }

    void dropped(TableName name) {
        captures.explain(placeOf(name));
    }

    /** A table of another database gets a name that none has here, where its policies wait in case it comes back. */
    private TableName placeOf(TableName name) {
        boolean replicated = name.schema().equalsIgnoreCase(url.database());
        return new TableName(replicated ? source.name() : source.name() + "_" + name.schema(), name.table());
    }

    void accept(TableName table, TableChange change, Stamp stamp) {
        MySqlCapture capture = byName.get(folded(table));
        if (capture != null) {
            capture.accept(change, stamp);
            if (change instanceof TableChange.Alter) {
                unsettled.add(capture);
            }
        }
    }

    /** The log has been applied up to the position, and no transaction is open. */
    void settle(long position) {
        for (MySqlCapture capture : List.copyOf(unsettled)) {
            if (capture.unsettledUpTo() <= position) {
                unsettled.remove(capture);
                if (capture.live() != null) {
                    capture.accept(new TableChange.Settled(position), new Stamp(position, 0));
                }
            }
        }
    }

    /** False while an altered table may yet turn out to need a copy. */
    boolean settled() {
        return unsettled.isEmpty();
    }

    void accept(TableChange.Rows change, Stamp stamp) {
        TableName table = change.table().name();
        accept(table, change, stamp);
        for (Dependent dependent : byParent.getOrDefault(folded(table), List.of())) {
            if (dependent.cascade().followsFrom(change.table(), change.rows())) {
                dependent
                        .capture()
                        .accept(
                                new TableChange.Unlogged(
                                        change.position(),
                                        "a change to " + table + " may have cascaded to it, which MySQL does not log",
                                        true),
                                stamp);
            }
        }
    }

    void acceptForAll(TableChange.Unlogged change, Stamp stamp) {
        byName.values().forEach(capture -> capture.accept(change, stamp));
    }
}
