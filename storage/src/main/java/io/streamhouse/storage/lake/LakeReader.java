package io.streamhouse.storage.lake;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.table.LakeTarget;

/** The read side of the lake. Safe to share between threads; repeated and successive snapshots are cheap. */
public interface LakeReader {
    LakeScan scan(LakeTarget target, LakeSnapshot snapshot);
}
