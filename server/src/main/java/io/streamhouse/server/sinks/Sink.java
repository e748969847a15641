package io.streamhouse.server.sinks;

import io.streamhouse.catalog.feed.FeedPosition;

/**
 * A sink as the catalog stores it.
 *
 * @param writer its transactional id and group in Kafka, which no other sink has
 * @param schemas whether each message has Kafka Connect's schema around it
 * @param tombstones whether a delete is followed by a message without a value
 * @param guarded whether its maker was no administrator
 */
record Sink(
        String name,
        String writer,
        String url,
        FeedPosition start,
        boolean schemas,
        boolean tombstones,
        boolean guarded) {
    static final int FORMAT = 1;

    @Override
    public String toString() {
        return "sink " + name;
    }
}
