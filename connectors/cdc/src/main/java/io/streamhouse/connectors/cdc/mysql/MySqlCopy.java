package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.connectors.cdc.capture.IngestContext;
import io.streamhouse.connectors.cdc.capture.TableCopy;
import io.streamhouse.connectors.cdc.mysql.connection.MySqlLink;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShape;
import io.streamhouse.connectors.cdc.mysql.shape.MySqlShapes;
import io.streamhouse.connectors.cdc.mysql.value.CopyCells;
import io.streamhouse.connectors.cdc.mysql.value.Family;
import io.streamhouse.connectors.cdc.mysql.value.SourceColumn;
import io.streamhouse.storage.cut.Stamp;
import io.streamhouse.storage.cut.TableWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table in one snapshot. */
final class MySqlCopy extends TableCopy<MySqlShape, TableChange> {
    private static final long POLL_MILLIS = 50;
    private static final int ROWS_PER_CHECKPOINT = 20_000;
    private static final int TRIES_BEFORE_LOCK = 40;
    private static final int DATABASE_DENIED = 1044;

    /** A table whose copies are overtaken by everyday writes rests for this many times as long as the last one took. */
    private static final int REST_PER_COPY = 4;

    private static final Duration LONGEST_REST = Duration.ofMinutes(1);

    private final MySqlServer server;
    private final MySqlMapping planned;
    private final Duration delay;
    private final Optional<String> whyAgain;
    private volatile Duration took = Duration.ZERO;
    private volatile TableChange.@Nullable Unlogged lastUnlogged;
    private volatile TableChange.@Nullable Unlogged overtakenBy;
    private long rows;
    /** The position of the last change that was held, and of the first one past {@link #watchedFrom}. */
    private long lastHeld;

    private long firstHeld;
    private long watchedFrom;

    MySqlCopy(
            IngestContext context,
            MySqlServer server,
            MySqlMapping planned,
            Generation generation,
            @Nullable MySqlCopy earlier) {
        super(context, planned.shape().name(), generation);
        this.server = server;
        this.planned = planned;
        whyAgain = Optional.ofNullable(earlier == null ? null : earlier.overtakenBy)
                .filter(TableChange.Unlogged::routine)
                .map(TableChange.Unlogged::reason);
        delay = earlier == null || whyAgain.isEmpty()
                ? Duration.ZERO
                : Collections.min(List.of(earlier.took.multipliedBy(REST_PER_COPY), LONGEST_REST));
    }

    /** Its rows are of no use, since its snapshot may lack what this change did. */
    void overtakenBy(TableChange.Unlogged change) {
        overtakenBy = change;
    }

    @Override
    protected Optional<String> notice() {
        return super.notice()
                .or(() ->
                        whyAgain.map(reason -> "The copy of " + planned.shape().name() + " has started over, since "
                                + reason + ". It can only end in a lull between such changes."));
    }

    /** The log has this change to the table. */
    synchronized void held(TableChange change) {
        long position = change.position();
        if (change instanceof TableChange.Unlogged unlogged) {
            lastUnlogged = unlogged;
        }
        lastHeld = position;
        if (position > watchedFrom) {
            firstHeld = Math.min(firstHeld, position);
        }
    }

    private synchronized void watchFrom(long position) {
        watchedFrom = position;
        firstHeld = lastHeld > position ? position : Long.MAX_VALUE;
    }

    private synchronized boolean heldUpTo(long position) {
        return firstHeld <= position;
    }

    @Override
    protected Result<MySqlShape, TableChange> copy() throws SQLException, InterruptedException {
        TimeUnit.MILLISECONDS.sleep(delay.toMillis());
        long began = System.nanoTime();
        try (MySqlLink link = server.open(Duration.ZERO);
                ReadViews views = new ReadViews(server, link, planned.shape().name(), () -> pause(link))) {
            onCancel(link::close);
            return copy(link, views);
        } finally {
            took = Duration.ofNanos(System.nanoTime() - began);
        }
    }

    private Result<MySqlShape, TableChange> copy(MySqlLink link, ReadViews views)
            throws SQLException, InterruptedException {
        TableName name = planned.shape().name();
        link.query(
                        "SELECT TABLE_ROWS FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        row -> row.getLong(1),
                        name.schema(),
                        name.table())
                .forEach(this::expect);
        holdLog();

        ReadView view = planned.shape().key().isEmpty() ? exactly(views, link) : views.open();
        waitingForWriters(false);
        MySqlShape found = MySqlShapes.one(link, name)
                .filter(now -> now.refusal() == null && now.sameColumnsAndKey(planned.shape()))
                .orElseThrow(Overtaken::new);
        MySqlShape shape = found.withCascades(planned.shape().cascades()).withSpellings(spellings(link));
        MySqlMapping mapping = planned.with(shape);
        Optional<KeyCursor> resumed = resumedAt(KeyCursor.class);
        long seen = resumed.map(KeyCursor::seen).orElse(view.seen());
        boolean inOrder = KeyCursor.suits(mapping);
        RowConverter converter = new RowConverter(mapping, server);
        TableWriter writer = createWriter();
        Stamp stamp = new Stamp(view.position(), view.timeMicros());
        String columns = shape.columns().stream()
                .map(column -> CopyCells.selected(column, MySqlLink.quote(column.name())))
                .collect(Collectors.joining(", "));

        link.stream(
                "SELECT " + columns + " FROM " + MySqlLink.quote(name)
                        + (inOrder ? KeyCursor.rowsAfter(resumed, shape) : ""),
                row -> {
                    if (views.blocksDdl()) {
                        throw new Overtaken("its copy gave way to a statement that waited for the table");
                    }
                    requireNotOvertaken(seen);
                    insert(writer, converter.copied(row), stamp);
                    if (inOrder && ++rows % ROWS_PER_CHECKPOINT == 0) {
                        checkpoint(writer, mapping, KeyCursor.at(seen, shape, row));
                    }
                });
        link.execute("COMMIT");
        writer.flush();
        return new Result<>(writer, shape, new ReadView(seen, view.position(), view.timeMicros()));
    }

    /** Reading on would only load the source. */
    private void requireNotOvertaken(long seen) {
        TableChange.Unlogged last = lastUnlogged;
        if (last != null && last.position() > seen) {
            overtakenBy(last);
            throw new Overtaken(last.reason());
        }
    }

    private void pause(MySqlLink link) throws InterruptedException {
        waitingForWriters(true);
        TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
        onCancel(link::close);
    }

    /** Without a key no change can be applied twice, so the log must show that none lies between the snapshot's bounds. */
    private ReadView exactly(ReadViews views, MySqlLink link) throws SQLException, InterruptedException {
        if (!ReadViews.seesLocks(link)) {
            return views.underLock();
        }
        for (int tries = 1; ; tries++) {
            long seen = server.end(link);
            watchFrom(seen);
            ReadView view = views.afterWriters(seen);
            while (server.followed() < view.position()) {
                pause(link);
            }
            if (!heldUpTo(view.position())) {
                return view;
            }
            pause(link);
            try {
                if (tries % TRIES_BEFORE_LOCK == 0) {
                    return views.underLock();
                }
            } catch (SQLException e) {
                if (e.getErrorCode() != DATABASE_DENIED) {
                    throw e;
                }
            }
        }
    }

    /** Finds each label that the catalog may misspell in a row that has it. */
    private Map<String, Map<Integer, String>> spellings(MySqlLink link) throws SQLException, InterruptedException {
        Map<String, Map<Integer, String>> found = new HashMap<>();
        for (SourceColumn column : planned.shape().columns()) {
            String value = MySqlLink.quote(column.name());
            String number = CopyCells.selected(column, value);
            for (int label : IntStream.range(0, column.labels().size())
                    .filter(column::mayMisspell)
                    .toArray()) {
                boolean set = column.family() == Family.SET;
                link.stream(
                        "SELECT "
                                + (set
                                        ? "SUBSTRING_INDEX(SUBSTRING_INDEX(" + value + ", ',', BIT_COUNT(" + number
                                                + " << " + (63 - label) + ")), ',', -1)"
                                        : value)
                                + " FROM " + MySqlLink.quote(planned.shape().name())
                                + " WHERE " + number + (set ? " >> " + label + " & 1" : " = " + (label + 1))
                                + " LIMIT 1",
                        row -> found.computeIfAbsent(column.name(), none -> new HashMap<>())
                                .put(label, row.getString(1)));
            }
        }
        return found;
    }
}
