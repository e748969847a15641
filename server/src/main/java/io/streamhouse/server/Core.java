package io.streamhouse.server;

import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.server.config.Config;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.storage.file.DiskFileCache;
import io.streamhouse.storage.hot.HotStore;
import io.streamhouse.storage.lake.Lakes;
import java.nio.file.Path;

/** What the statements and the protocols are built on. */
record Core(Node node, Catalog catalog, HotStore hot, Lakes lakes, DiskFileCache cache, Jobs jobs) {
    Config config() {
        return node.config();
    }

    HttpServer http() {
        return node.http();
    }

    Parts parts() {
        return node.parts();
    }

    Path scratch(String name) {
        return node.scratch().resolve(name);
    }
}
