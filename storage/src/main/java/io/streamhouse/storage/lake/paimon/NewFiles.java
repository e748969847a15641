package io.streamhouse.storage.lake.paimon;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import io.streamhouse.storage.file.FileStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.paimon.fs.PositionOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of one commit or compaction. Closing it deletes them, unless a snapshot may name them. */
final class NewFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NewFiles.class);

    private final FileStore store;
    private final StoreFileIo io;
    private final String id = UUID.randomUUID().toString();
    private final List<StoreFileIo.Output> outputs = new ArrayList<>();
    private int names;
    private boolean released;

    NewFiles(FileStore store) {
        this.store = store;
        this.io = new StoreFileIo(store, outputs::add);
    }

    /** What is written through this counts as one of these files. */
    StoreFileIo io() {
        return io;
    }

    /** A name that no other file has. */
    String name(String prefix) {
        return prefix + id + "-" + names++;
    }

    /** Whether the file's name came from here. Safe to ask while another thread writes. */
    boolean named(String location) {
        return location.contains(id);
    }

    PositionOutputStream create(String location) throws IOException {
        return io.newOutputStream(new org.apache.paimon.fs.Path(location), true);
    }

    /** Checks that each file is whole, and leaves them to the table. */
    void release() throws IOException {
        for (StoreFileIo.Output output : outputs) {
            if (!output.isWhole()) {
                throw new IOException("Could not finish writing " + output.location());
            }
        }
        released = true;
    }

    MaintenanceCost cost(MaintenanceCost.Task task, long filesRemoved, long nanos) {
        long bytes = outputs.stream().mapToLong(StoreFileIo.Output::getPos).sum();
        return new MaintenanceCost(task, 1, bytes, outputs.size(), filesRemoved, nanos / 1_000_000);
    }

    @Override
    public void close() {
        if (released) {
            return;
        }
        released = true;
        boolean deleting = true;
        for (StoreFileIo.Output output : outputs) {
            try {
                output.close();
            } catch (IOException | RuntimeException e) {
                LOG.debug("Gave up {} half written", output.location(), e);
            }
            try {
                if (deleting) {
                    store.delete(output.location());
                }
            } catch (IOException | RuntimeException e) {
                // In an outage each further try would wait as long.
                deleting = false;
                LOG.debug("{} and the files after it are now orphans", output.location(), e);
            }
        }
    }
}
