package io.streamhouse.catalog.cut;

import io.streamhouse.catalog.table.TableSchema;

/** A snapshot of a lake table, by the format's own id, and the cut whose rows it holds. */
public record LakeSnapshot(
        long id, TableCut cut, TableSchema schema, long rows, long bytes, int dataFiles, int deleteFiles) {}
