package io.streamhouse.server.feed;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.engine.RowFrames;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.catalog.feed.FeedFrames;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.server.http.Exchange;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.Route;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;

/** The route behind {@link FeedClient}. */
public final class FeedRoute implements Route {
    /** Each request holds one of the HTTP port's threads while it waits, and statements need the others. */
    private static final int MOST_REQUESTS = 128;

    private static final int BUFFER_BYTES = 16 << 10;
    private static final Pattern KEY = Pattern.compile("[0-9a-f]*");

    private final Feeds feeds;
    private final Semaphore places = new Semaphore(MOST_REQUESTS);

    private final Shares shares;

    private FeedRoute(Feeds feeds, Shares shares) {
        this.shares = shares;
        this.feeds = feeds;
    }

    public static void add(HttpServer http, Feeds feeds) {
        http.route(
                "POST",
                FeedClient.PATH,
                new FeedRoute(feeds, new Shares(MOST_REQUESTS, "requests for feeds", http::hasShare)));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        FeedRequest request = exchange.read(FeedRequest.class);
        String key = request.position().key();
        if (key != null && (key.length() % 2 != 0 || !KEY.matcher(key).matches())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_VALUE, "The position is not one of the feed's", "Give one as the feed gave it.");
        }
        Shares.Place place = shares.take(exchange.principal(), ErrorCode.UNAVAILABLE);
        if (!places.tryAcquire()) {
            place.close();
            throw new StreamhouseException(
                    ErrorCode.UNAVAILABLE, "There are " + MOST_REQUESTS + " requests for feeds already", "Ask again.");
        }
        try (place) {
            FeedBatch batch = feeds.of(exchange.principal()).read(request);
            OutputStream out = new BufferedOutputStream(exchange.output(RowFrames.CONTENT_TYPE), BUFFER_BYTES);
            FeedFrames.write(batch, request.columns(), out);
            out.close();
        } finally {
            places.release();
        }
    }
}
