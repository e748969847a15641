package io.streamhouse.tiering;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.Serializable;
import java.time.Duration;

/**
 * How much the tiering service may use, and how long it keeps things.
 *
 * @param writers threads that commit; one of them is kept free of large commits
 * @param collapseMemoryBytes what each may hold of a changelog before it spills to disk
 * @param maintenanceShare the part of one core that small compactions may take over time, and likewise large ones
 * @param snapshotGrace how long a replaced snapshot stays, for engines that read the lake without us
 * @param maxSnapshots how many such snapshots stay at most
 * @param orphanInterval how often a table that has changed is searched for files that nothing names
 */
public record TieringSettings(
        int writers,
        long collapseMemoryBytes,
        double maintenanceShare,
        Duration snapshotGrace,
        int maxSnapshots,
        Duration orphanInterval)
        implements Serializable {
    public static final TieringSettings DEFAULT =
            new TieringSettings(3, 32L << 20, 0.5, Duration.ofMinutes(5), 60, Duration.ofMinutes(30));

    public TieringSettings {
        require(writers >= 2, "writers must be at least 2");
        require(collapseMemoryBytes > 0, "collapseMemoryBytes must be positive");
        require(maintenanceShare > 0 && maintenanceShare <= 1, "maintenanceShare must be above 0 and at most 1");
        require(!snapshotGrace.isNegative(), "snapshotGrace must not be negative");
        require(maxSnapshots >= 1, "maxSnapshots must be at least 1");
        require(orphanInterval.toMillis() > 0, "orphanInterval must be positive");
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, "The tiering setting " + rule, "Correct it, or leave it at its default.");
        }
    }
}
