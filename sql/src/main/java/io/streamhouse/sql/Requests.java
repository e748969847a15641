package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.ReadCatalog;
import io.streamhouse.catalog.read.SystemTable;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The open requests. A user sees and cancels his or her own, and an administrator everyone's. Safe to share between threads. */
final class Requests {
    static final String TABLE = "queries";
    static final int MOST_SUBSCRIPTIONS = 100;

    private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-][A-Za-z0-9._-]{0,63}");
    private static final List<Column> COLUMNS = List.of(
            new Column(1, "id", Primitive.VARCHAR),
            new Column(2, "principal", Primitive.VARCHAR),
            new Column(3, "state", Primitive.VARCHAR),
            new Column(4, "started_at", Primitive.TIMESTAMPTZ),
            new Column(5, "elapsed_ms", Primitive.BIGINT),
            new Column(6, "statement", Primitive.VARCHAR));

    private record Name(String user, String id) {}

    private final SqlLimits limits;
    private final Map<Name, Request> open = new LinkedHashMap<>();
    private final Map<Request, Shares.Place> places = new HashMap<>();
    private final ReadCatalog catalog;
    private final Shares statementShares;
    private final Shares subscriptionShares;
    private boolean stopped;

    Requests(SqlLimits limits, ReadCatalog catalog) {
        this.limits = limits;
        this.catalog = catalog;
        statementShares = new Shares(limits.openRequests(), "statements running or waiting", catalog::hasShare);
        subscriptionShares = new Shares(MOST_SUBSCRIPTIONS, "live queries", catalog::hasShare);
    }

    synchronized Request open(Principal principal, @Nullable String chosenId, Cancellation cancellation) {
        if (stopped) {
            throw Failures.stopping();
        }
        if (chosenId != null && !ID.matcher(chosenId).matches()) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST,
                    "The query's id is not valid",
                    "Use up to 64 letters, digits, dots, dashes and underscores.");
        }
        if (open.size() - subscriptions() >= limits.openRequests()) {
            throw new StreamhouseException(
                    ErrorCode.TOO_MANY_QUERIES,
                    limits.openRequests() + " statements are already running or waiting",
                    "Try again when some have finished.");
        }
        String id = chosenId == null ? UUID.randomUUID().toString() : chosenId;
        Request request = new Request(id, principal, cancellation);
        Name name = new Name(principal.name(), id);
        if (open.containsKey(name)) {
            throw new StreamhouseException(
                    ErrorCode.ALREADY_EXISTS,
                    "A query with the id " + id + " is running",
                    "Give each query its own id.");
        }
        places.put(request, statementShares.take(principal));
        open.put(name, request);
        return request;
    }

    synchronized void subscribe(Request request) {
        if (subscriptions() >= MOST_SUBSCRIPTIONS) {
            throw new StreamhouseException(
                    ErrorCode.TOO_MANY_QUERIES,
                    MOST_SUBSCRIPTIONS + " live queries are already open",
                    "End one of them. sys.queries lists your own.");
        }
        Shares.Place place = subscriptionShares.take(request.principal());
        release(request);
        places.put(request, place);
        request.subscribes();
    }

    private synchronized long subscriptions() {
        return open.values().stream().filter(Request::isSubscribed).count();
    }

    synchronized void close(Request request) {
        open.remove(new Name(request.principal().name(), request.id()), request);
        release(request);
        notifyAll();
    }

    private void release(Request request) {
        Shares.Place place = places.remove(request);
        if (place != null) {
            place.close();
        }
    }

    /** Users choose ids, so two may have the same. Then an administrator's own comes first, and {@code user/id} names another's. */
    void cancel(Principal principal, String id) {
        List<Request> named = seenBy(principal).stream()
                .filter(request ->
                        id.equals(request.id()) || id.equals(request.principal().name() + "/" + request.id()))
                .toList();
        List<Request> own =
                named.stream().filter(request -> isOf(principal, request)).toList();
        if (own.isEmpty() && named.size() > 1) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_REQUEST, "Several users have a query with that id", "Name one as 'user/id'.");
        }
        if (named.isEmpty()) {
            throw new StreamhouseException(
                    ErrorCode.NOT_FOUND, "No query with that id is running", "sys.queries lists those that are.");
        }
        (own.isEmpty() ? named : own).get(0).cancellation().cancel();
    }

    /** The server's own warm-up has no name, and nobody to ask about. */
    private List<Request> seenBy(Principal principal) {
        boolean everyone = !principal.name().isEmpty() && catalog.isAdministrator(principal);
        return all().stream()
                .filter(request -> everyone || isOf(principal, request))
                .toList();
    }

    private static boolean isOf(Principal principal, Request request) {
        return request.principal().name().equals(principal.name());
    }

    void watch() {
        all().forEach(request -> request.watch(limits.queryTime()));
    }

    /** Refuses new requests, cancels the open ones, and says whether they all ended in time. */
    synchronized boolean stop(Duration patience) throws InterruptedException {
        stopped = true;
        open.values().forEach(request -> request.cancellation().cancel(Failures.stopping()));
        long deadline = System.nanoTime() + patience.toNanos();
        while (!open.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return open.isEmpty();
    }

    /** {@code sys.queries}, which is ours, or one of the catalog's system tables. */
    SystemTable systemTable(ReadCatalog catalog, Principal principal, String name) {
        if (name.equals(Vocabulary.TABLE)) {
            return Vocabulary.table();
        }
        if (!name.equals(TABLE)) {
            return catalog.systemTable(principal, name);
        }
        return new SystemTable(
                COLUMNS, seenBy(principal).stream().map(Request::row).toList());
    }

    private synchronized List<Request> all() {
        return List.copyOf(open.values());
    }
}
