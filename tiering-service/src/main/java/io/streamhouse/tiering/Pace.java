package io.streamhouse.tiering;

import java.time.Duration;

/**
 * When one tier of one table should next be advanced: as late as still keeps its SLA, since fewer and larger commits cost
 * less. Times are milliseconds on one steady clock.
 */
final class Pace {
    /** Of the SLA, what is always left for the unforeseen, and the most that is ever left. */
    private static final double MIN_MARGIN = 0.3;

    private static final double MAX_MARGIN = 0.65;

    /** Of the SLA, how old a cut is taken to have been at most when it was seen. */
    private static final double MAX_CUT_AGE = 0.25;

    private long advancedToMillis = Long.MIN_VALUE / 2;
    private long recentMillis;

    /** The tier has reached a cut that was the latest at {@code seenMillis}. */
    void advanced(long seenMillis, long tookMillis) {
        advancedToMillis = seenMillis;
        // Quick to rise and slow to fall: it is the slow commits that miss an SLA.
        recentMillis = Math.max(tookMillis, (3 * recentMillis + tookMillis) / 4);
    }

    /** How long advancing has lately taken. */
    long recentMillis() {
        return recentMillis;
    }

    /**
     * When the SLA will be missed, given the lag at {@code seenMillis}. The lag may date from before the last advance, or
     * be the source's own, which no haste here can make up; so it counts only as far back as that advance.
     */
    long deadline(long seenMillis, long lagMillis, Duration sla) {
        long slaMillis = sla.toMillis();
        return Math.max(seenMillis - lagMillis, advancedToMillis - (long) (slaMillis * MAX_CUT_AGE)) + slaMillis;
    }

    /** When to start, leaving {@code spareMillis} more than the advance itself needs. */
    long due(long seenMillis, long lagMillis, Duration sla, long spareMillis) {
        double margin = sla.toMillis() * MIN_MARGIN + 1.5 * recentMillis + spareMillis;
        return Math.max(earliest(seenMillis, lagMillis, sla), deadline(seenMillis, lagMillis, sla) - (long) margin);
    }

    /** Starting sooner would only add to the load that makes it look necessary. */
    long earliest(long seenMillis, long lagMillis, Duration sla) {
        return deadline(seenMillis, lagMillis, sla) - (long) (sla.toMillis() * MAX_MARGIN);
    }
}
