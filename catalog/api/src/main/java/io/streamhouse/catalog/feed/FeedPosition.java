package io.streamhouse.catalog.feed;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a reader stands in a table's feed. Readers make only starts, and store the others as JSON.
 *
 * @param tableId 0 at a start
 * @param micros the time of the snapshot or commit that was last given
 * @param key in hexadecimal, the last key that was given of it; null if all of it was
 * @param generation with {@code offset}, where the changelog has what follows; the offset is -1 if only history tells
 * @param policy stands for the filters and masks under which the reader has read, if any
 * @param branch is 0 until the server is restored from a backup, and changes with each restore
 * @param entries null unless the table is a stream whose trimming does not show as deletes
 */
public record FeedPosition(
        int version,
        Phase phase,
        long tableId,
        long micros,
        @Nullable String key,
        long generation,
        long offset,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String policy,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long branch,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Entries entries)
        implements Serializable {
    public static final int VERSION = 1;
    private static final long serialVersionUID = 1L;

    /** The first four are starts that the server has yet to place. */
    public enum Phase {
        START_SNAPSHOT,
        START_LATEST,
        START_EARLIEST,
        START_VERSIONS,
        SNAPSHOT,
        CHANGES,
        VERSIONS_SNAPSHOT,
        VERSIONS
    }

    /**
     * How a reader has fared with a stream's entries.
     *
     * @param next the number of the one that is due
     * @param missed how many were trimmed before it had read them, whether or not its policy would have shown them
     */
    public record Entries(long next, long missed) implements Serializable {
        private static final long serialVersionUID = 1L;
    }

    public FeedPosition {
        requireNonNull(phase);
        if (version > VERSION) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The feed position has version " + version + ", and this release reads up to " + VERSION,
                    "Use the release that made it, or a newer one.");
        }
    }

    public FeedPosition(
            int version, Phase phase, long tableId, long micros, @Nullable String key, long generation, long offset) {
        this(version, phase, tableId, micros, key, generation, offset, null, 0, null);
    }

    /** The same place, for a reader with another policy, to which the key is spelt otherwise. */
    public FeedPosition under(@Nullable String next, @Nullable String spelt) {
        return new FeedPosition(version, phase, tableId, micros, spelt, generation, offset, next, branch, entries);
    }

    /** The same place, named for another branch. */
    public FeedPosition on(long other) {
        return new FeedPosition(version, phase, tableId, micros, key, generation, offset, policy, other, entries);
    }

    /** The same place, with another count. */
    public FeedPosition with(@Nullable Entries counted) {
        return new FeedPosition(version, phase, tableId, micros, key, generation, offset, policy, branch, counted);
    }

    /** How many entries of a stream have been trimmed unread since the start that this follows from. */
    public long missedEntries() {
        return entries == null ? 0 : entries.missed();
    }

    /** The rows at the latest cut, then the changes. */
    public static FeedPosition snapshot() {
        return start(Phase.START_SNAPSHOT, 0, null);
    }

    /** The changes after the latest cut. A read that does not wait gives the position of that cut. */
    public static FeedPosition latest() {
        return start(Phase.START_LATEST, 0, null);
    }

    /** The rows at the earliest time that history keeps, then the changes. Without history the same as {@link #snapshot}. */
    public static FeedPosition earliest() {
        return start(Phase.START_EARLIEST, 0, null);
    }

    /**
     * As {@link #earliest}, except in a table with an event time. That gives an insert for each version that it has had or gets,
     * and a delete where one ends with no other taking over, both with the event time and in no order of it.
     */
    public static FeedPosition versions() {
        return start(Phase.START_VERSIONS, 0, null);
    }

    /** The rows as of a time, then the changes. */
    public static FeedPosition asOf(long micros) {
        return start(Phase.SNAPSHOT, micros, "");
    }

    /** The changes that were committed later than a time. */
    public static FeedPosition after(long micros) {
        return start(Phase.CHANGES, micros, null);
    }

    private static FeedPosition start(Phase phase, long micros, @Nullable String key) {
        return new FeedPosition(VERSION, phase, 0, micros, key, 0, 0);
    }

    /** For a position that a read from {@link #latest} gave: the rows at its cut, then the changes. */
    public FeedPosition withRowsFirst() {
        return new FeedPosition(
                version, Phase.SNAPSHOT, tableId, micros, "", generation, offset, policy, branch, entries);
    }

    /** Whether what has been given adds up to the table as it stood after a commit, at {@link #completeMicros}. */
    public boolean isWhole() {
        return (phase == Phase.CHANGES || phase == Phase.VERSIONS) && key == null;
    }

    /** No change that follows was committed at or before this time. It is {@code Long.MIN_VALUE} until the snapshot has ended. */
    public long completeMicros() {
        if (phase != Phase.CHANGES && phase != Phase.VERSIONS) {
            return Long.MIN_VALUE;
        }
        return key == null ? micros : micros - 1;
    }
}
