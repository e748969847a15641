package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.storage.row.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Writes rows, which come by partition and then by key, into data files of bounded size, and indexes each. */
final class RollingWriter {
    private final TableFiles table;
    private final TableShape shape;
    private final Staging staging;
    private final String folder;
    private final long bloomRows;
    private final List<DataFile> finished = new ArrayList<>();
    private @Nullable Open open;

    private record Open(@Nullable Object partition, DataFileWriter rows, KeyIndex.Builder keys) {}

    /** See {@link DataFileWriter} for {@code bloomRows}. */
    RollingWriter(TableFiles table, TableShape shape, Staging staging, boolean cold, long bloomRows) {
        this.table = table;
        this.shape = shape;
        this.staging = staging;
        this.folder = table.dataFolder(cold);
        this.bloomRows = bloomRows;
    }

    void add(Key key, @Nullable Object[] row) throws IOException {
        Object partition = shape.partitionOf(row);
        if (open != null
                && (!Objects.equals(partition, open.partition)
                        || open.rows.bytes() >= table.limits().fileBytes())) {
            endFile();
        }
        if (open == null) {
            StoreFileIO.Output file = staging.create(folder, KeyIndex.DATA_SUFFIX);
            open = new Open(
                    partition,
                    new DataFileWriter(shape, file, table.limits().rowGroupRows(), bloomRows),
                    table.keys().builder(shape, file.location(), staging));
        }
        open.keys.add(key);
        open.rows.add(row);
    }

    /** The files, in the order of their rows. */
    List<DataFile> finish() throws IOException {
        endFile();
        return finished;
    }

    private void endFile() throws IOException {
        if (open != null) {
            finished.add(open.rows.finish(open.partition));
            open.keys.finish();
            open = null;
        }
    }
}
