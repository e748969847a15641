package io.streamhouse.storage.lake.iceberg;

import io.streamhouse.catalog.tiering.MaintenanceCost;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files written for one commit, which are deleted again unless it may have happened. */
final class Staging implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

    private final StoreFileIO io;
    private final Map<String, StoreFileIO.Output> files = new ConcurrentHashMap<>();
    private boolean kept;

    Staging(StoreFileIO io) {
        this.io = io;
    }

    StoreFileIO.Output create(String location) {
        StoreFileIO.Output file = io.newOutputFile(location);
        files.put(location, file);
        return file;
    }

    /** A file with a new name in the folder. */
    StoreFileIO.Output create(String folder, String suffix) {
        return create(folder + "/" + UUID.randomUUID() + suffix);
    }

    /** Safe to ask while another thread writes. */
    boolean holds(String location) {
        return files.containsKey(location);
    }

    /** From here on a snapshot may name the files, so only orphan removal may judge them. */
    void keep() {
        kept = true;
    }

    MaintenanceCost cost(MaintenanceCost.Task task, long filesRemoved, long nanos) {
        long bytes =
                files.values().stream().mapToLong(StoreFileIO.Output::written).sum();
        return new MaintenanceCost(task, 1, bytes, files.size(), filesRemoved, TimeUnit.NANOSECONDS.toMillis(nanos));
    }

    @Override
    public void close() {
        if (kept) {
            return;
        }
        for (StoreFileIO.Output file : files.values()) {
            try {
                file.release();
            } catch (IOException | RuntimeException e) {
                LOG.debug("Could not close the abandoned {}", file.location(), e);
            }
        }
        try {
            files.keySet().forEach(io::deleteFile);
        } catch (RuntimeException e) {
            LOG.debug("Left abandoned files to orphan removal", e);
        }
        files.clear();
    }
}
