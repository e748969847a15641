package io.streamhouse.server.feed;

import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.TablePoint;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedPosition.Phase;
import io.streamhouse.catalog.read.ReadPlan;
import io.streamhouse.catalog.table.TableName;

/** What the server reads into a position. */
final class Positions {
    private Positions() {}

    static Phase phase(boolean inSnapshot, boolean ofVersions) {
        if (ofVersions) {
            return inSnapshot ? Phase.VERSIONS_SNAPSHOT : Phase.VERSIONS;
        }
        return inSnapshot ? Phase.SNAPSHOT : Phase.CHANGES;
    }

    static boolean isInSnapshot(FeedPosition position) {
        return position.phase() == Phase.SNAPSHOT || position.phase() == Phase.VERSIONS_SNAPSHOT;
    }

    static boolean isOfVersions(FeedPosition position) {
        return position.phase() == Phase.VERSIONS || position.phase() == Phase.VERSIONS_SNAPSHOT;
    }

    /** Before the first row of a snapshot, or after the last change of a commit. */
    static FeedPosition at(Phase phase, long tableId, long micros, long generation, long offset) {
        String key = phase == Phase.SNAPSHOT || phase == Phase.VERSIONS_SNAPSHOT ? "" : null;
        return new FeedPosition(FeedPosition.VERSION, phase, tableId, micros, key, generation, offset);
    }

    static FeedPosition atCut(Phase phase, ReadPlan plan) {
        return at(
                phase,
                plan.table().id(),
                plan.asOfMicros(),
                point(plan).generation(),
                point(plan).offset());
    }

    static FeedPosition moved(FeedPosition from, long tableId, long generation, long offset) {
        return new FeedPosition(
                FeedPosition.VERSION, from.phase(), tableId, from.micros(), from.key(), generation, offset);
    }

    static TablePoint point(ReadPlan plan) {
        return requireNonNull(plan.tail()).to();
    }

    /** Whether the table has not changed between the position and the point. */
    static boolean reaches(FeedPosition position, TablePoint point) {
        return position.isWhole() && position.generation() == point.generation() && position.offset() == point.offset();
    }

    static StreamhouseException lost(TableName table, String why) {
        return new StreamhouseException(
                ErrorCode.POSITION_LOST,
                "The changes of " + table + " cannot be followed from where the reader stands: " + why,
                "Start the reader anew, from a snapshot.");
    }
}
