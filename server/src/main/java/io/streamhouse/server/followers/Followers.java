package io.streamhouse.server.followers;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.Draft;
import io.streamhouse.catalog.service.store.ContinuousObject;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.connectors.cdc.egress.Egress;
import io.streamhouse.connectors.flink.Service;
import io.streamhouse.server.feed.Feeds;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.objects.ContinuousObjects;
import io.streamhouse.server.objects.JobContext;
import io.streamhouse.server.objects.JobFactory;
import io.streamhouse.server.routes.CatalogRoutes;
import io.streamhouse.server.tables.Outage;
import io.streamhouse.sql.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;

/** The server's side of followers. Safe to share between threads. */
public final class Followers {
    /** A table, and its feed's position at the latest cut. */
    public record Start(Table table, TableSchema schema, FeedPosition position) {}

    private final Catalog catalog;
    private final Feeds feeds;
    private final ContinuousObjects objects;
    private final Map<Long, Map<String, Long>> counts = new ConcurrentHashMap<>();

    public Followers(Catalog catalog, Feeds feeds, ContinuousObjects objects, HttpServer http) {
        this.catalog = catalog;
        this.feeds = feeds;
        this.objects = objects;
        CatalogRoutes.add(http, CatalogEndpoint.PATH, FollowerCatalog.class, this::of);
    }

    public void register(ContinuousObject.Kind kind, Function<JobContext, Service> service) {
        objects.register(kind, new JobFactory() {
            @Override
            public JobGraph build(JobContext context) {
                return context.graph(service.apply(context));
            }

            @Override
            public Map<String, Long> counts(ContinuousObject object) {
                return counts.getOrDefault(object.id(), Map.of());
            }

            @Override
            public void failed(ContinuousObject object, Throwable failure) {
                Egress.refusalIn(failure)
                        .ifPresent(refusal -> catalog.audit()
                                .count(object.principal(), "reach", object.name(), refusal.getMessage()));
            }
        });
    }

    /** Taken by the statement and not by the job, so that nothing is missed that is written once the statement has returned. */
    public Start start(Session session, TableReference reference) {
        Table table = catalog.reads().table(session, reference);
        FeedPosition position = feeds.of(session.principal())
                .read(new FeedRequest(
                        new TableName(table.name().schema(), reference.table()), List.of(), FeedPosition.latest(), 0))
                .position();
        if (!position.isWhole() || position.tableId() != table.id()) {
            throw notReady(table);
        }
        return new Start(table, schema(table), position);
    }

    /** The rows at the start's cut, then the changes. */
    public FeedPosition withRowsFirst(Start start) {
        return feeds.withRowsFirst(start.table(), start.position());
    }

    /** Whether there is none of that name yet. If there is, only {@code IF NOT EXISTS} makes that no error. */
    public boolean isNew(Session session, ContinuousObject.Kind kind, String name, boolean ifNotExists) {
        Optional<ContinuousObject> taken = objects.find(session, kind, null, name);
        if (taken.isPresent() && !ifNotExists) {
            throw new StreamhouseException(
                    ErrorCode.ALREADY_EXISTS,
                    "There is already a " + taken.get(),
                    "Choose another name, or drop it first.");
        }
        return taken.isEmpty();
    }

    /** Whether the URLs that the session gives are held to the allow-list. */
    public boolean isGuarded(Session session) {
        return !catalog.guard().rights(session.principal()).isAdministrator();
    }

    public ContinuousObject create(Session session, Draft draft, Cancellation cancellation) {
        return objects.create(session, draft, cancellation);
    }

    private FollowerCatalog of(Principal principal) {
        Image image = catalog.store().image();
        ContinuousObject object = image.objects().get(principal.job());
        if (object == null) {
            throw new StreamhouseException(
                    ErrorCode.PERMISSION_DENIED,
                    "This route is for Streamhouse's own jobs",
                    "Send statements to POST /v1/sql.");
        }
        return new FollowerCatalog() {
            @Override
            public Followed table() {
                Table table = followed();
                return new Followed(table.name(), schema(table));
            }

            @Override
            public List<Outage> outages() {
                return Outage.of(image, followed());
            }

            private Table followed() {
                Table table = object.reads().stream()
                        .flatMap(id -> Stream.ofNullable(image.tables().get(id)))
                        .findAny()
                        .orElseThrow(() -> new StreamhouseException(
                                ErrorCode.TABLE_NOT_FOUND,
                                "The table of the " + object + " has been dropped",
                                "Drop that too."))
                        .table();
                catalog.guard().require(catalog.guard().rights(principal), Privilege.SELECT, table);
                return table;
            }

            @Override
            public void report(Map<String, Long> latest, @Nullable String error) {
                forgetDropped();
                counts.put(object.id(), latest);
                if (error == null) {
                    catalog.vitals().recover(object.id());
                } else {
                    catalog.vitals().fail(object.id(), error);
                }
            }
        };
    }

    private void forgetDropped() {
        for (long id : List.copyOf(counts.keySet())) {
            if (!catalog.store().image().objects().containsKey(id)) {
                counts.remove(id);
                catalog.vitals().recover(id);
            }
        }
    }

    private static TableSchema schema(Table table) {
        if (table.generation() == null) {
            throw notReady(table);
        }
        return table.generation().schema();
    }

    private static StreamhouseException notReady(Table table) {
        return new StreamhouseException(
                ErrorCode.TABLE_NOT_READY,
                table.name() + " is still being copied",
                "Wait for it with SYNC, and try again.");
    }
}
