package io.streamhouse.connectors.cdc.mysql;

import io.streamhouse.connectors.cdc.capture.Snapshot;

/**
 * Where a snapshot lies in the binary log. MySQL does not say which transactions a snapshot has seen, so there are two
 * bounds, and a change between them has to be applied in a way that does no harm if it was seen.
 *
 * @param seen it has every change up to this
 * @param position it has none after this
 */
record ReadView(long seen, long position, long timeMicros) implements Snapshot<TableChange> {
    @Override
    public boolean saw(TableChange change) {
        return change.position() <= seen;
    }

    boolean mayHaveSeen(TableChange change) {
        return change.position() <= position;
    }
}
