package io.streamhouse.connectors.cdc.postgres;

import io.streamhouse.connectors.cdc.capture.Snapshot;

/**
 * The snapshots of a copy that took several attempts. Each row is as one of them saw it, so a change that lies between the
 * first and the last may or may not be in the copy.
 */
record ResumedSnapshot(CopySnapshot first, CopySnapshot last) implements Snapshot<LoggedChange> {
    @Override
    public long position() {
        return last.position();
    }

    @Override
    public long timeMicros() {
        return last.timeMicros();
    }

    @Override
    public boolean saw(LoggedChange change) {
        return first.saw(change);
    }
}
