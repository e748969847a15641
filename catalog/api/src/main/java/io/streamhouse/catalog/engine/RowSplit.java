package io.streamhouse.catalog.engine;

/**
 * Rows that the server reads, and {@link EngineClient#rows} streams.
 *
 * @param tailOnly whether to leave out the rows that the plan's files give
 */
public record RowSplit(ScanRequest request, boolean tailOnly) {
    /** Every row of the scan, for a lookup or an engine that cannot reach the warehouse. It needs no plan and no moment. */
    public static RowSplit whole(ScanRequest request) {
        return new RowSplit(request, false);
    }
}
