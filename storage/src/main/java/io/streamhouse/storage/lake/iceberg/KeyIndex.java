package io.streamhouse.storage.lake.iceberg;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.Warehouse;
import io.streamhouse.storage.row.Key;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the row of a key in a data file, through the {@link KeyFile} beside it. One serves all tables, within one memory
 * bound. A key file that is missing or damaged is made again from the data file's key columns.
 */
final class KeyIndex {
    static final String DATA_SUFFIX = ".parquet";

    private static final Logger LOG = LoggerFactory.getLogger(KeyIndex.class);
    private static final long CACHE_BYTES = 64L << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 400;

    /** A key file up to this size is held whole; of a larger one, only the directory. */
    private static final int WHOLE_BYTES = 64 << 10;

    private static final int READ_AHEAD_BYTES = 4096;

    private record Loaded(KeyFile file, @Nullable ByteBuffer whole) {
        int heapBytes() {
            return ENTRY_OVERHEAD_BYTES + file.heapBytes() + (whole == null ? 0 : whole.capacity());
        }
    }

    private final FileStore files;
    private final StoreFileIO io;
    private final LocalCopies copies;
    private final int keyFileRows;
    private final Cache<String, Loaded> loaded = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHE_BYTES)
            .<String, Loaded>weigher((location, keys) -> keys.heapBytes())
            .build();

    KeyIndex(Warehouse warehouse, IcebergLimits limits) {
        this.files = warehouse.files();
        this.io = new StoreFileIO(files);
        this.copies = new LocalCopies(files, warehouse.scratch().resolve("key-files"));
        this.keyFileRows = limits.keyFileRows();
    }

    static String keyFileOf(String dataLocation) {
        return dataLocation.substring(0, dataLocation.length() - DATA_SUFFIX.length()) + ".keys";
    }

    /** A table in many small partitions would otherwise have to be read whole after a restart. */
    boolean hasKeyFile(boolean partitioned, long rows) {
        return partitioned || rows >= keyFileRows;
    }

    Builder builder(TableShape shape, String dataLocation, Staging staging) {
        return new Builder(shape.spec().isPartitioned(), dataLocation, staging);
    }

    /** As {@link KeyFile#search}, but after a rebuild a match may be told twice. */
    void search(
            TableShape shape,
            DataFile data,
            List<Key> keys,
            BitSet wanted,
            KeyFile.Matches matches,
            Consumer<MaintenanceCost> costs)
            throws IOException {
        if (hasKeyFile(shape.spec().isPartitioned(), data.recordCount())) {
            try {
                searchStored(data, keys, wanted, matches);
                return;
            } catch (NoSuchFileException | EOFException | KeyFile.CorruptException e) {
                LOG.warn("Rebuilding the key file of {}: {}", data.location(), e.toString());
            }
            costs.accept(rebuild(shape, data).cost);
            searchStored(data, keys, wanted, matches);
        } else {
            Loaded keyFile = loaded.getIfPresent(data.location());
            if (keyFile == null) {
                Rebuilt rebuilt = rebuild(shape, data);
                costs.accept(rebuilt.cost);
                keyFile = requireNonNull(rebuilt.keys);
            }
            keyFile.file.search(inMemory(requireNonNull(keyFile.whole)), keys, wanted, matches);
        }
    }

    /** Lets go of what is held for a data file. */
    void forget(String dataLocation) {
        loaded.invalidate(dataLocation);
        copies.forget(keyFileOf(dataLocation));
    }

    void forgetFolder(String folder) {
        loaded.asMap().keySet().removeIf(location -> location.startsWith(folder + "/"));
        copies.forgetFolder(folder);
    }

    private void searchStored(DataFile data, List<Key> keys, BitSet wanted, KeyFile.Matches matches)
            throws IOException {
        try (Stored stored = new Stored(keyFileOf(data.location()))) {
            Loaded keyFile = loaded.getIfPresent(data.location());
            if (keyFile == null) {
                long bytes = stored.channel().size();
                keyFile = bytes <= WHOLE_BYTES
                        ? whole(stored.read(0, (int) bytes), data.recordCount())
                        : new Loaded(KeyFile.read(stored, bytes, data.recordCount()), null);
                loaded.put(data.location(), keyFile);
            }
            keyFile.file.search(keyFile.whole == null ? stored : inMemory(keyFile.whole), keys, wanted, matches);
        }
    }

    private record Rebuilt(@Nullable Loaded keys, MaintenanceCost cost) {}

    private Rebuilt rebuild(TableShape shape, DataFile data) throws IOException {
        long start = System.nanoTime();
        forget(data.location());
        List<Integer> key = shape.columns().key();
        Schema keyColumns =
                new Schema(key.stream().map(shape.fileSchema().columns()::get).toList());
        try (Staging staging = new Staging(io);
                ParquetRows rows = new ParquetRows(io, data, keyColumns)) {
            Builder builder = builder(shape, data.location(), staging);
            for (StructLike row = rows.next(); row != null; row = rows.next()) {
                builder.add(Key.of(shape.columns(), shape.toRow(row, key)));
            }
            Loaded keys = builder.finish();
            staging.keep();
            return new Rebuilt(keys, staging.cost(MaintenanceCost.Task.KEY_INDEX, 0, System.nanoTime() - start));
        }
    }

    private static Loaded whole(ByteBuffer bytes, long rows) throws IOException {
        return new Loaded(KeyFile.read(inMemory(bytes), bytes.limit(), rows), bytes);
    }

    private static KeyFile.Source inMemory(ByteBuffer bytes) {
        return (position, length) -> bytes.slice((int) position, length);
    }

    /** Indexes one data file as its rows are written. */
    final class Builder {
        private final boolean partitioned;
        private final String dataLocation;
        private final Staging staging;
        private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
        private final KeyFileWriter writer = new KeyFileWriter(pending);
        private @Nullable OutputStream stored;

        private Builder(boolean partitioned, String dataLocation, Staging staging) {
            this.partitioned = partitioned;
            this.dataLocation = dataLocation;
            this.staging = staging;
        }

        void add(Key key) throws IOException {
            writer.add(key.bytes());
            if (pending.size() > WHOLE_BYTES && hasKeyFile(partitioned, writer.rows())) {
                store();
            }
        }

        private @Nullable Loaded finishInMemory() throws IOException {
            if (stored != null) {
                return null;
            }
            Loaded keys = whole(ByteBuffer.wrap(pending.toByteArray()), writer.rows());
            loaded.put(dataLocation, keys);
            return keys;
        }

        /** Returns the index if it is small enough to be held whole. */
        @Nullable
        Loaded finish() throws IOException {
            writer.finish();
            Loaded keys = finishInMemory();
            if (hasKeyFile(partitioned, writer.rows())) {
                store();
                requireNonNull(stored).close();
            }
            return keys;
        }

        private void store() throws IOException {
            if (stored == null) {
                stored = staging.create(keyFileOf(dataLocation)).create();
            }
            pending.writeTo(stored);
            pending.reset();
        }
    }

    /** A key file on storage, opened only if a key falls within its range. */
    private final class Stored implements KeyFile.Source, Closeable {
        private final String location;
        private @Nullable SeekableByteChannel channel;
        private long size;
        private ByteBuffer window = ByteBuffer.allocate(0);
        private long windowStart;

        Stored(String location) {
            this.location = location;
        }

        SeekableByteChannel channel() throws IOException {
            if (channel == null) {
                channel = copies.open(location);
                size = channel.size();
            }
            return channel;
        }

        @Override
        public ByteBuffer read(long position, int length) throws IOException {
            if (position < windowStart || position + length > windowStart + window.limit()) {
                SeekableByteChannel file = channel();
                int bytes = (int) Math.max(length, Math.min(READ_AHEAD_BYTES, size - position));
                window = bytes <= window.capacity() ? window.clear().limit(bytes) : ByteBuffer.allocate(bytes);
                StoreFileIO.readFully(file, position, window);
                windowStart = position;
            }
            return window.slice((int) (position - windowStart), length);
        }

        @Override
        public void close() throws IOException {
            if (channel != null) {
                channel.close();
            }
        }
    }
}
