package io.streamhouse.connectors.trino;

import io.streamhouse.catalog.engine.FileSplit;
import io.streamhouse.catalog.table.Column;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The row groups of a lake file that start within a range of its bytes.
 *
 * @param columns those that the file's fields are for
 * @param share of a full split's work
 */
public record FilePart(FileSplit file, List<Column> columns, long start, long length, double share)
        implements ConnectorSplit {
    private static final double LEAST_SHARE = 0.05;
    private static final int ROUGH_BYTES_PER_COLUMN = 128;

    /** Parts of equal length, none over the size. */
    static List<FilePart> of(FileSplit file, List<Column> columns, long splitBytes) {
        long length = Math.ceilDiv(file.bytes(), Math.ceilDiv(file.bytes(), splitBytes));
        return LongStream.iterate(0, start -> start < file.bytes(), start -> start + length)
                .mapToObj(start -> new FilePart(file, columns, start, length, (double) length / splitBytes))
                .toList();
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(Math.max(LEAST_SHARE, share));
    }

    @Override
    public long getRetainedSizeInBytes() {
        return file.deleted().length + file.location().length() + (long) ROUGH_BYTES_PER_COLUMN * columns.size();
    }
}
