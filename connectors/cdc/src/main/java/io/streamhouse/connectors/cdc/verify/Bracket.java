package io.streamhouse.connectors.cdc.verify;

/**
 * Where a snapshot lies in its source's log, in the positions that stored versions carry. It has seen every commit up to
 * {@code seen}, none after {@code mayHaveSeen}, and any of those between.
 */
public record Bracket(long seen, long mayHaveSeen) {
    public Bracket {
        if (mayHaveSeen < seen) {
            throw new IllegalArgumentException("not a bracket: " + seen + " to " + mayHaveSeen);
        }
    }
}
