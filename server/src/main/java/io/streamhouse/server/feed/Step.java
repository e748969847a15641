package io.streamhouse.server.feed;

import io.streamhouse.catalog.feed.Change;

/**
 * A change, and its place in the feed.
 *
 * @param micros the time of its snapshot or commit
 * @param offset where its commit begins in the changelog, or {@link #NO_OFFSET}
 * @param bytes about how large it is
 */
@SuppressWarnings("ArrayRecordComponent") // Steps are handed over, never compared.
record Step(boolean inSnapshot, long micros, byte[] key, long offset, Change change, int bytes) {
    static final long NO_OFFSET = -1;

    boolean isBeside(Step other) {
        return inSnapshot == other.inSnapshot && micros == other.micros;
    }
}
