package io.streamhouse.server.http;

import java.io.IOException;

/** Answers requests for one method and path. It may block, and may throw a {@code StreamhouseException} to refuse. */
@FunctionalInterface
public interface Route {
    void handle(Exchange exchange) throws IOException;
}
