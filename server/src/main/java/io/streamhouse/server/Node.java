package io.streamhouse.server;

import io.streamhouse.server.config.Config;
import io.streamhouse.server.config.Ports;
import io.streamhouse.server.http.HttpServer;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;

/**
 * What a server has before it opens the catalog.
 *
 * @param url where this process reaches its own HTTP routes, without TLS
 * @param ready whether statements can run here
 */
record Node(
        Config config,
        DataHome home,
        Ports ports,
        URI url,
        Tokens tokens,
        HttpServer http,
        BooleanSupplier ready,
        Parts parts,
        ExecutorService workers,
        Clock clock) {
    Path scratch() {
        return home.resolve("tmp");
    }

    Path localWarehouse() {
        return config.warehouse() != null && config.warehouse().startsWith("/")
                ? Path.of(config.warehouse())
                : home.resolve("warehouse");
    }

    String warehouse() {
        return Objects.requireNonNullElse(config.warehouse(), localWarehouse().toString());
    }
}
