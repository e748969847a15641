package io.streamhouse.connectors.cdc.kafka.broker;

import org.jspecify.annotations.Nullable;

/**
 * Where reading a partition resumes.
 *
 * @param leaderEpoch that of the message before, if known, by which a broker tells whether its log still has that message
 */
public record Place(long offset, @Nullable Integer leaderEpoch) {
    public static Place at(long offset) {
        return new Place(offset, null);
    }
}
