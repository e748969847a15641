package io.streamhouse.catalog.feed;

import io.streamhouse.catalog.client.CatalogClient;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.engine.EngineClient;
import java.io.IOException;
import java.io.UncheckedIOException;

/** One server's feed, as the principal of the endpoint's token. */
public record FeedClient(CatalogEndpoint endpoint) implements ChangeFeed {
    public static final String PATH = EngineClient.PATH + "feed";

    @Override
    public FeedBatch read(FeedRequest request) {
        try {
            return FeedFrames.read(CatalogClient.post(endpoint, PATH, request), request.columns());
        } catch (IOException e) {
            throw new UncheckedIOException("the feed from " + endpoint + " broke off", e);
        }
    }
}
