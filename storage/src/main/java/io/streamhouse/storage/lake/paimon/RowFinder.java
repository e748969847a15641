package io.streamhouse.storage.lake.paimon;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.Warehouse;
import io.streamhouse.storage.lake.iceberg.KeyFile;
import io.streamhouse.storage.lake.iceberg.KeyFileWriter;
import io.streamhouse.storage.lake.iceberg.LocalCopies;
import io.streamhouse.storage.row.Key;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The key index: finds keys' row numbers through a {@link KeyFile} beside each data file, as the Iceberg lake does.
 * Paimon's own lookup files are local, so after a restart its writer would have to read the whole table again.
 */
final class RowFinder {
    private static final Logger LOG = LoggerFactory.getLogger(RowFinder.class);
    private static final long CACHE_BYTES = 64L << 20;
    private static final int OVERHEAD_BYTES = 512;
    private static final String SUFFIX = ".keys";

    /** With the key file's bytes if the data file is too small to have one on storage. */
    private record Index(KeyFile directory, @Nullable ByteBuffer bytes) {}

    private final FileStore files;
    private final LocalCopies copies;
    private final int keyFileRows;
    private final Cache<String, Index> indexes = Caffeine.newBuilder()
            .executor(Runnable::run)
            .<String, Index>weigher((dataFile, index) ->
                    OVERHEAD_BYTES + index.directory.heapBytes() + (index.bytes == null ? 0 : index.bytes.capacity()))
            .maximumWeight(CACHE_BYTES)
            .build();

    RowFinder(Warehouse warehouse, PaimonLimits limits) {
        this.files = warehouse.files();
        this.copies = new LocalCopies(files, warehouse.scratch().resolve("paimon-key-files"));
        this.keyFileRows = limits.keyFileRows();
    }

    Optional<String> keyFileOf(LiveFile file) {
        return file.meta().rowCount() < keyFileRows ? Optional.empty() : Optional.of(file.location() + SUFFIX);
    }

    Indexer indexer(String dataFile, NewFiles created) {
        return new Indexer(dataFile, created);
    }

    /** Lets go of what is held for a data file. */
    void forget(String location) {
        indexes.invalidate(location);
        copies.forget(location + SUFFIX);
    }

    void forgetFolder(String folder) {
        indexes.asMap().keySet().removeIf(location -> location.startsWith(folder + "/"));
        copies.forgetFolder(folder);
    }

    /** As {@link KeyFile#search}. Mends a key file that is lost or damaged, and may then report a key again. */
    void search(
            Shape shape,
            LiveFile file,
            List<Key> keys,
            BitSet wanted,
            KeyFile.Matches matches,
            Consumer<MaintenanceCost> costs)
            throws IOException {
        Index index = indexes.getIfPresent(file.location());
        if (keyFileOf(file).isEmpty()) {
            Index held = index != null ? index : rebuild(shape, file, costs).orElseThrow();
            held.directory.search(source(requireNonNull(held.bytes)), keys, wanted, matches);
            return;
        }
        try {
            searchStored(file, index, keys, wanted, matches);
        } catch (NoSuchFileException | EOFException | KeyFile.CorruptException e) {
            LOG.warn("The key file of {} is made again: {}", file.location(), e.toString());
            rebuild(shape, file, costs);
            searchStored(file, null, keys, wanted, matches);
        }
    }

    private void searchStored(
            LiveFile file, @Nullable Index known, List<Key> keys, BitSet wanted, KeyFile.Matches matches)
            throws IOException {
        try (SeekableByteChannel channel = copies.open(file.location() + SUFFIX)) {
            KeyFile.Source source = (position, length) -> {
                ByteBuffer block = ByteBuffer.allocate(length);
                channel.position(position);
                while (block.hasRemaining()) {
                    if (channel.read(block) < 0) {
                        throw new EOFException("it is cut short");
                    }
                }
                return block.flip();
            };
            Index index = known;
            if (index == null) {
                index = new Index(
                        KeyFile.read(source, channel.size(), file.meta().rowCount()), null);
                indexes.put(file.location(), index);
            }
            index.directory.search(source, keys, wanted, matches);
        }
    }

    private Optional<Index> rebuild(Shape shape, LiveFile file, Consumer<MaintenanceCost> costs) throws IOException {
        long start = System.nanoTime();
        forget(file.location());
        try (NewFiles created = new NewFiles(files);
                FileRows rows = new FileRows(files, shape, file, shape.schema().key())) {
            Indexer indexer = new Indexer(file.location(), created);
            for (long row = 0; row < file.meta().rowCount(); row++) {
                indexer.add(Key.of(shape.schema(), rows.next()));
            }
            Optional<Index> held = indexer.end();
            created.release();
            costs.accept(created.cost(MaintenanceCost.Task.KEY_INDEX, 0, System.nanoTime() - start));
            return held;
        }
    }

    private static KeyFile.Source source(ByteBuffer bytes) {
        return (position, length) -> bytes.slice(Math.toIntExact(position), length);
    }

    /** Takes a data file's keys in order. They stay in memory until there are enough for a key file. */
    final class Indexer {
        private final String dataFile;
        private final NewFiles created;
        private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        private final KeyFileWriter writer = new KeyFileWriter(buffer);
        private @Nullable OutputStream keyFile;

        private Indexer(String dataFile, NewFiles created) {
            this.dataFile = dataFile;
            this.created = created;
        }

        void add(Key key) throws IOException {
            writer.add(key.bytes());
            if (writer.rows() % keyFileRows == 0) {
                keyFile = keyFile != null ? keyFile : created.create(dataFile + SUFFIX);
                buffer.writeTo(keyFile);
                buffer.reset();
            }
        }

        void finish() throws IOException {
            end();
        }

        private Optional<Index> end() throws IOException {
            writer.finish();
            if (keyFile != null) {
                buffer.writeTo(keyFile);
                keyFile.close();
                return Optional.empty();
            }
            ByteBuffer bytes = ByteBuffer.wrap(buffer.toByteArray());
            Index index = new Index(KeyFile.read(source(bytes), bytes.capacity(), writer.rows()), bytes);
            indexes.put(dataFile, index);
            return Optional.of(index);
        }
    }
}
