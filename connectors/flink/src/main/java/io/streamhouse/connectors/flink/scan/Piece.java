package io.streamhouse.connectors.flink.scan;

import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.engine.RowSplit;
import io.streamhouse.catalog.engine.ScanPlan;
import io.streamhouse.catalog.table.Column;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/** What one task reads at a time: a range of a file's bytes, or rows from the server. */
record Piece(
        @Nullable FileSplit file,
        long fromByte,
        long toByte,
        List<Column> columns,
        @Nullable RowSplit rows) implements SourceSplit {
    /** The server's rows come first, since they take the longest to begin. */
    static List<Piece> of(ScanPlan plan, long splitBytes) {
        List<Piece> pieces = new ArrayList<>();
        if (plan.rest() != null) {
            pieces.add(new Piece(null, 0, 0, plan.columns(), plan.rest()));
        }
        for (FileSplit file : plan.files()) {
            for (long from = 0; from < file.bytes(); from += splitBytes) {
                pieces.add(new Piece(file, from, from + splitBytes, plan.columns(), null));
            }
        }
        return pieces;
    }

    @Override
    public String splitId() {
        return file == null ? "server" : file.location() + "@" + fromByte;
    }

    @Override
    public String toString() {
        return splitId();
    }
}
