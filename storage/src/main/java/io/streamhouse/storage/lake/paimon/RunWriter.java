package io.streamhouse.storage.lake.paimon;

import io.streamhouse.storage.lake.TimedRows;
import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetWriter;
import org.apache.paimon.stats.SimpleStatsConverter;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.jspecify.annotations.Nullable;

/** Writes {@link TimedRows}, grouped by partition and ascending by key within each, as data files of bounded size. */
final class RunWriter {
    /** Other folder names may be too long, or mean something to a file system or a glob. */
    private static final Pattern SAFE_FOLDER = Pattern.compile("([\\w=.+-]{1,128}/)?bucket-0");
    /** Row numbers must fit a 32-bit bitmap however well the rows compress. */
    private static final int MAX_FILE_ROWS = 1 << 26;

    private static final int SIZE_CHECK_ROWS = 64;

    /**
     * What the files are for.
     *
     * @param sequence Paimon's sequence number for every row; a key's later rows have higher ones
     * @param cold whether they go to the cold location
     * @param bloomRows about how many rows Bloom filters are to hold, or 0 for none
     */
    record Purpose(FileSource source, long sequence, boolean cold, long bloomRows) {}

    private final Place place;
    private final Shape shape;
    private final NewFiles created;
    private final Purpose purpose;
    private final List<LiveFile> finished = new ArrayList<>();
    private @Nullable OpenFile open;

    RunWriter(Place place, Shape shape, NewFiles created, Purpose purpose) {
        this.place = place;
        this.shape = shape;
        this.created = created;
        this.purpose = purpose;
    }

    void add(Key key, @Nullable Object[] row) throws IOException {
        Object partition = shape.partitionValue(row);
        if (open != null && (open.isFull() || !Objects.equals(open.partitionValue, partition))) {
            finish();
        }
        if (open == null) {
            open = new OpenFile(partition, key, row);
        }
        open.add(key, row);
    }

    /** Every file so far, in the order of the rows. Their levels are yet to be given. */
    List<LiveFile> finish() throws IOException {
        if (open != null) {
            finished.add(open.finish());
            open = null;
        }
        return finished;
    }

    private final class OpenFile {
        private final @Nullable Object partitionValue;
        private final BinaryRow partition;
        private final String name = created.name("data-") + ".parquet";
        private final String location;
        private final boolean external;
        private final PositionOutputStream out;
        private final ParquetWriter<InternalRow> parquet;
        private final RowFinder.Indexer keys;
        private final List<ColumnBounds> bounds =
                shape.fields().stream().map(ColumnBounds::new).toList();
        private final GenericRow stored = new GenericRow(ParquetOutput.SYSTEM_COLUMNS + bounds.size() + 1);
        private final Key firstKey;
        private final BinaryRow minKey;
        private Key lastKey;
        private @Nullable Object[] lastRow;
        private int rows;

        OpenFile(@Nullable Object partitionValue, Key key, @Nullable Object[] row) throws IOException {
            this.partitionValue = partitionValue;
            this.partition = shape.partition(partitionValue);
            String bucket = shape.bucketFolder(partition);
            this.location = (purpose.cold ? place.coldFolder() : place.folder()) + "/"
                    + (SAFE_FOLDER.matcher(bucket).matches() ? bucket : "data") + "/" + name;
            this.external = !location.equals(place.folder() + "/" + bucket + "/" + name);
            this.out = created.create(location);
            this.parquet = ParquetOutput.open(out, shape, purpose.bloomRows);
            this.keys = place.finder().indexer(location, created);
            this.firstKey = key;
            this.minKey = shape.sortKeyOf(row);
            this.lastKey = key;
            this.lastRow = row;
            stored.setField(0, purpose.sequence);
            stored.setField(1, RowKind.INSERT.toByteValue());
        }

        boolean isFull() {
            return rows % SIZE_CHECK_ROWS == 0
                    && (rows >= MAX_FILE_ROWS
                            || parquet.getDataSize() >= place.limits().fileBytes());
        }

        void add(Key key, @Nullable Object[] row) throws IOException {
            keys.add(key);
            for (int column = 0; column < bounds.size(); column++) {
                Object value = column < row.length - 1 ? Values.store(shape.type(column), row[column]) : partitionValue;
                bounds.get(column).add(value);
                stored.setField(ParquetOutput.SYSTEM_COLUMNS + column, value);
            }
            stored.setField(ParquetOutput.SYSTEM_COLUMNS + bounds.size(), TimedRows.timeMicros(row));
            parquet.write(stored);
            lastKey = key;
            lastRow = row;
            rows++;
        }

        LiveFile finish() throws IOException {
            parquet.close();
            out.close();
            keys.finish();
            SimpleColStats[] keyStats = shape.sortKey().stream()
                    .map(column -> bounds.get(column).exact())
                    .toArray(SimpleColStats[]::new);
            SimpleColStats[] valueStats =
                    bounds.stream().map(ColumnBounds::truncated).toArray(SimpleColStats[]::new);
            DataFileMeta meta = DataFileMeta.create(
                    name,
                    out.getPos(),
                    rows,
                    minKey,
                    shape.sortKeyOf(lastRow),
                    new SimpleStatsConverter(shape.sortKeyType()).toBinaryAllMode(keyStats),
                    new SimpleStatsConverter(new RowType(shape.fields())).toBinaryAllMode(valueStats),
                    purpose.sequence,
                    purpose.sequence,
                    shape.id(),
                    Levels.TOP,
                    List.of(),
                    0L,
                    null,
                    purpose.source,
                    null,
                    external ? location : null,
                    null,
                    null);
            return new LiveFile(partition, meta, location, new Levels.Span(firstKey, lastKey, purpose.sequence), 0);
        }
    }
}
