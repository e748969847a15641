package io.streamhouse.server.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Policy;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.feed.ChangeFeed;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.history.HistoryPlan;
import io.streamhouse.catalog.history.HistoryRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.QueryPlan;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Restores;
import io.streamhouse.catalog.service.access.Rights;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.SourceRecord;
import io.streamhouse.catalog.service.store.TableRecord;
import io.streamhouse.catalog.service.store.Timeline;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sql.PolicyEngine;
import io.streamhouse.storage.history.TableRows;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Every table's change feed. It stores nothing for a reader: the position says it all. Safe to share between threads. */
public final class Feeds implements AutoCloseable {
    /** How often {@link #sweep} is to be called. */
    public static final Duration PERIOD = Duration.ofSeconds(5);

    private static final Duration IDLE_LIMIT = Duration.ofMinutes(2);
    private static final long LONGEST_WAIT_MILLIS = 30_000;

    private record Bookmark(Principal principal, FeedPosition position, List<Column> columns, boolean trims) {}

    private final Catalog catalog;
    private final TableRows storage;
    private final FeedLimits limits;
    private final Shelf<Bookmark, Cursor> cursors;
    private final LastPlans lastPlans;
    private final FeedReaders readers;
    private final MissedEntries missed;
    private volatile Supplier<PolicyEngine> policies = () -> {
        throw new IllegalStateException("nothing applies policies");
    };
    private volatile LongFunction<@Nullable Long> watermarks = id -> null;

    public Feeds(Catalog catalog, TableRows storage, FeedLimits limits, InstantSource clock) {
        this.catalog = catalog;
        this.storage = storage;
        this.limits = limits;
        cursors = new Shelf<>(limits.cursors(), clock, Cursor::close);
        lastPlans = new LastPlans(clock);
        readers = new FeedReaders(clock);
        missed = new MissedEntries(catalog);
        catalog.systemTables().registerScoped("feeds", readers::table);
    }

    /** Without this, a principal that has a policy gets no changes. */
    public void applyPoliciesWith(Supplier<PolicyEngine> engine) {
        policies = engine;
    }

    /** Says where {@link FeedBatch#watermarkMicros} comes from, by a table's id. */
    public void takeWatermarks(LongFunction<@Nullable Long> source) {
        watermarks = source;
    }

    public ChangeFeed of(Principal principal) {
        return request -> readOnBranch(principal, request);
    }

    /** Past this, positions name no branch. */
    private FeedBatch readOnBranch(Principal principal, FeedRequest request) {
        Image image = catalog.store().image();
        long branch = Restores.branch(image);
        FeedPosition from = request.position();
        if (from.branch() != branch
                && !Restores.kept(image, resolve(Session.of(principal), request).sourceId(), from)) {
            throw Positions.lost(request.table(), "Streamhouse has been restored from an earlier backup");
        }
        FeedBatch batch = read(
                principal,
                new FeedRequest(
                        request.table(),
                        request.columns(),
                        from.on(0),
                        request.waitMillis(),
                        request.reader(),
                        request.trims()));
        return batch.with(batch.changes(), batch.position().on(branch));
    }

    /** Over all the tables that a reader of that name follows. */
    public long lateRows(String reader) {
        return readers.lateRows(reader);
    }

    /** Over the same tables. */
    public long missedEntries(String reader) {
        return readers.missedEntries(reader);
    }

    /** For a position that a read from {@link FeedPosition#latest} has just given: the rows at its cut, then the changes. */
    public FeedPosition withRowsFirst(Table table, FeedPosition latest) {
        return missed.fromOldest(table, latest.withRowsFirst());
    }

    /** The policy may change while a request waits, so it is looked at again before any row is given. */
    private FeedBatch read(Principal principal, FeedRequest request) {
        Table table = resolve(Session.of(principal), request);
        Policy policy = policy(principal, table);
        Generation generation = table.generation();
        PolicyFeed shown = generation == null
                ? null
                : new PolicyFeed(
                        table,
                        generation.schema(),
                        policy,
                        catalog.seal(),
                        policies,
                        why -> catalog.reads().refusal(principal, table, why));
        FeedRequest inward = shown == null ? request : shown.inward(request);
        FeedBatch stored = readStored(principal, inward, table);
        Table now = resolve(Session.of(principal), request);
        if (now.id() != table.id() || !policy(principal, now).equals(policy)) {
            return new FeedBatch(List.of(), request.position(), false, columns(now), null);
        }
        return shown == null
                ? stored
                : shown.outward(stored, inward, request.columns().size());
    }

    private Policy policy(Principal principal, Table table) {
        Rights rights = catalog.guard().rights(principal);
        catalog.guard().require(rights, Privilege.SELECT, table);
        return table.generation() == null
                ? Policy.NONE
                : rights.policy(table, table.generation().schema());
    }

    private FeedBatch readStored(Principal principal, FeedRequest request, Table table) {
        Session session = Session.of(principal);
        FeedPosition from = request.position();
        if (request.reader() != null) {
            readers.saw(principal, request.reader(), table, from);
        }
        Cursor cursor = cursors.take(new Bookmark(principal, from, request.columns(), request.trims()));
        if (cursor == null) {
            Image image = catalog.store()
                    .await(each -> hasNews(each, table, from), Math.min(request.waitMillis(), LONGEST_WAIT_MILLIS));
            cursor = isReady(image, table, from) ? open(session, request, table.id()) : null;
        }
        // Asked first, so that the cut below has every row before it.
        Long watermark = watermarks.apply(table.id());
        Long unknown = watermark == null ? null : Long.valueOf(Long.MIN_VALUE);
        if (cursor == null) {
            return new FeedBatch(List.of(), from, false, columns(table), unknown);
        }
        List<Step> steps;
        FeedPosition reached;
        try {
            steps = cursor.next(limits);
            reached = missed.count(table, request, steps, cursor.position());
        } catch (RuntimeException | Error e) {
            cursor.close();
            throw e;
        }
        if (cursor.hasMore()) {
            cursors.put(new Bookmark(principal, reached, request.columns(), request.trims()), cursor);
        } else {
            cursor.close();
        }
        Image now = catalog.store().image();
        TablePoint latest = now.cut(table.sourceId()).cut().tables().get(table.id());
        TableRecord record = now.tables().get(table.id());
        boolean caughtUp = latest != null && Positions.reaches(reached, latest);
        return new FeedBatch(
                steps.stream().map(Step::change).toList(),
                reached,
                caughtUp,
                columns(record == null ? table : record.table()),
                caughtUp ? watermark : unknown);
    }

    private static List<Column> columns(Table table) {
        return table.generation() == null
                ? List.of()
                : table.generation().schema().visibleColumns();
    }

    /** Goes by the name that the table has now, so that the catalog decides anew at each request whether the principal may read. */
    private Table resolve(Session session, FeedRequest request) {
        long id = request.position().tableId();
        TableRecord record = catalog.store().image().tables().get(id);
        boolean visible = record != null
                && isInWorkspace(record.table(), session.principal())
                && catalog.guard().rights(session.principal()).sees(record.table());
        TableName name = visible ? requireNonNull(record).table().name() : request.table();
        Table table = catalog.reads().table(session, reference(name));
        if (id != 0 && table.id() != id) {
            throw dropped(request.table());
        }
        if (!table.name().table().equalsIgnoreCase(name.table())) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED, "A single tier has no feed: " + name, "Name the table without a tier.");
        }
        return table;
    }

    private boolean isInWorkspace(Table table, Principal principal) {
        SourceRecord source = catalog.store().image().sources().get(table.sourceId());
        return source != null && source.workspace().equals(principal.workspace());
    }

    private static boolean hasNews(Image image, Table table, FeedPosition from) {
        TablePoint point = image.cut(table.sourceId()).cut().tables().get(table.id());
        return isReady(image, table, from) && (point == null || !Positions.reaches(from, point));
    }

    /** A table that is being copied, or whose cuts have yet to reach the position, is waited for. One that is gone is not. */
    private static boolean isReady(Image image, Table table, FeedPosition from) {
        TableRecord record = image.tables().get(table.id());
        return record == null
                || record.table().state() == Table.State.REFUSED
                || (record.table().state() == Table.State.LIVE
                        && image.cut(table.sourceId()).cut().timeMicros() >= from.micros());
    }

    /** Null if the table has just begun to be copied. */
    private @Nullable Cursor open(Session session, FeedRequest request, long tableId) {
        TableReference reference = reference(resolve(session, request).name());
        List<QueryPlan> held = new ArrayList<>();
        try {
            held.add(catalog.reads().planWithPolicies(session, List.of(reference), List.of()));
            ReadPlan plan = held.get(0).tables().get(0);
            if (plan.table().id() != tableId) {
                throw dropped(request.table());
            }
            Shape.find(plan, request.columns());
            Timeline timeline = catalog.store().image().timeline(tableId);
            Supplier<HistoryPlan> history = () -> {
                QueryPlan past =
                        catalog.reads().planWithPolicies(session, List.of(), List.of(HistoryRequest.all(reference)));
                held.add(past);
                return past.histories().get(0);
            };
            boolean appendsOnly = plan.schema().isStream() && !request.trims();
            Cursor cursor = new Opening(
                            plan, timeline, history, lastPlans::of, request.columns(), appendsOnly, storage, limits)
                    .open(request.position());
            if (!Opening.replays(timeline) && !appendsOnly) {
                lastPlans.keep(held.remove(0));
            }
            return cursor;
        } catch (StreamhouseException e) {
            if (e.code() == ErrorCode.TABLE_NOT_READY) {
                return null;
            }
            throw e;
        } finally {
            held.forEach(QueryPlan::close);
        }
    }

    private static TableReference reference(TableName name) {
        return new TableReference(name.schema(), name.table());
    }

    private static StreamhouseException dropped(TableName name) {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_FOUND,
                "The table " + name + " that the reader followed has been dropped",
                "The one that has its name now is another. Start the reader anew.");
    }

    /** Lets go of what readers have not come back for. */
    public void sweep() {
        sweep(IDLE_LIMIT);
    }

    private void sweep(Duration age) {
        cursors.sweep(age);
        lastPlans.sweep(age, catalog.store().image());
        readers.sweep(age);
    }

    @Override
    public void close() {
        sweep(Duration.ZERO);
    }
}
