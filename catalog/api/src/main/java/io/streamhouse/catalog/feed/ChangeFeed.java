package io.streamhouse.catalog.feed;

/**
 * The changes of tables, as one principal sees them. They come in the order of their commits, and within a commit in the order
 * of the key, each key at most once. Safe to share between threads.
 */
public interface ChangeFeed {
    /**
     * What follows the request's position. Whoever goes on from any batch's position, at any time and any number of times, gets
     * every later change once. While there is none, the call waits as long as the request allows, and then gives an empty batch
     * with the time of the latest cut. Only a stream's entries can be gone before they are read, and the position counts those.
     *
     * @throws io.streamhouse.catalog.StreamhouseException {@code POSITION_LOST} if what follows is no longer kept, so that the
     *     reader must start anew; {@code COLUMN_NOT_FOUND} or {@code SCHEMA_CHANGED} if the table no longer has the columns asked
     *     for; {@code UNAVAILABLE} if it is worth asking again, as after an {@code UncheckedIOException}
     */
    FeedBatch read(FeedRequest request);
}
