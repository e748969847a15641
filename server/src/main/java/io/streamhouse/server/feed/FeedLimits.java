package io.streamhouse.server.feed;

/**
 * The feed's bounds.
 *
 * @param batchChanges with {@code batchBytes}, the size at which a batch ends even inside a transaction
 * @param logChanges how many changes of a backlog are sorted at once, unless one transaction has more
 * @param cursors how many sorted snapshots and transactions are kept for their readers' next requests
 */
public record FeedLimits(int batchChanges, int batchBytes, int logChanges, int cursors) {
    public static final FeedLimits DEFAULT = new FeedLimits(4_096, 2 << 20, 16_384, 64);

    /** What one cursor keeps in memory. The rest is on disk. */
    public static final long SORT_MEMORY_BYTES = 2 << 20;
}
