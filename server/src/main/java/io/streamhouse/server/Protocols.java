package io.streamhouse.server;

import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.console.ConsoleRoutes;
import io.streamhouse.server.engine.EngineRoutes;
import io.streamhouse.server.feed.FeedRoute;
import io.streamhouse.server.flight.FlightSqlServer;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.LoadRoutes;
import io.streamhouse.server.iceberg.IcebergRoutes;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.postgres.PostgresServer;
import io.streamhouse.server.prometheus.PrometheusRoutes;
import io.streamhouse.server.redis.RedisServer;
import io.streamhouse.server.routes.Metrics;
import io.streamhouse.server.tables.StreamRoutes;
import io.streamhouse.server.tables.WriteRoutes;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.time.Clock;

/** The HTTP routes for clients, and the Postgres, Flight and Redis ports. */
final class Protocols {
    private Protocols() {}

    static void serve(Core core, StatementChain statements) throws IOException {
        addRoutes(core, statements);
        Node node = core.node();
        boolean relayed = core.config().cluster().catalog().url() != null;
        Listening listening = relayed
                ? new Listening(
                        core.config().cluster().node().bind(),
                        core.config().listening().tls())
                : core.config().listening();
        Ports ports = node.ports();
        Tokens tokens = node.tokens();
        core.parts()
                .own(RedisServer.start(
                        listening,
                        relayed ? ports.internalRedis() : ports.redis(),
                        statements.streams(),
                        tokens::principal));
        core.parts()
                .own(PostgresServer.start(
                        listening,
                        relayed ? ports.internalPostgres() : ports.postgres(),
                        core.config().postgresConnections(),
                        core.catalog(),
                        statements.sql(),
                        tokens::principal));
        core.parts()
                .own(FlightSqlServer.start(
                        listening,
                        relayed ? ports.internalFlight() : ports.flight(),
                        statements.sql(),
                        tokens::principal));
    }

    private static void addRoutes(Core core, StatementChain statements) throws IOException {
        HttpServer http = core.http();
        Catalog catalog = core.catalog();
        Node node = core.node();
        http.serve(statements.sql());
        ConsoleRoutes.add(http, Clock.systemUTC());
        FeedRoute.add(http, statements.feeds());
        LoadRoutes.add(http, statements.natives(), core.scratch("uploads"));
        WriteRoutes.add(http, statements.natives());
        PrometheusRoutes.add(http, catalog.reads(), statements.sql().metrics(), statements.natives());
        StreamRoutes.add(http, statements.streams());
        EngineRoutes.add(
                http,
                catalog,
                statements.sql(),
                core.scratch("scans"),
                core.config().queries().spillBytes());
        http.route(
                "GET",
                "/metrics",
                exchange -> exchange.send(
                        Metrics.CONTENT_TYPE,
                        Metrics.ofServer(true)
                                + Metrics.render(name -> catalog.reads().systemTable(exchange.principal(), name))));
        Warehouse warehouse =
                new Warehouse(core.lakes().warehouse().files(), node.warehouse(), catalog.tiering(), node.scratch());
        http.mount(IcebergRoutes.ROOT, new IcebergRoutes(catalog, warehouse, node.tokens()::principal));
    }
}
