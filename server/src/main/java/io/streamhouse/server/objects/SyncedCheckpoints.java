package io.streamhouse.server.objects;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.CheckpointStorageAccess;
import org.apache.flink.runtime.state.CheckpointStorageFactory;
import org.apache.flink.runtime.state.CheckpointStorageLocation;
import org.apache.flink.runtime.state.filesystem.FsCheckpointStorageAccess;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;

/**
 * Checkpoints on the local disk that outlast a power cut. Flink syncs a checkpoint's metadata and none of its state files, and then
 * deletes the checkpoint before. So those files are synced here, before the metadata is written.
 */
public final class SyncedCheckpoints implements CheckpointStorageFactory<FileSystemCheckpointStorage> {
    @Override
    public FileSystemCheckpointStorage createFromConfig(ReadableConfig options, ClassLoader loader) {
        return new Storage(options.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY));
    }

    private static final class Storage extends FileSystemCheckpointStorage {
        private static final long serialVersionUID = 1L;

        Storage(String directory) {
            super(directory);
        }

        /** A configured copy would be of Flink's own class. */
        @Override
        public FileSystemCheckpointStorage configure(ReadableConfig options, ClassLoader loader) {
            return this;
        }

        @Override
        public CheckpointStorageAccess createCheckpointStorage(JobID job) throws IOException {
            return new Access(this, job);
        }
    }

    private static final class Access extends FsCheckpointStorageAccess {
        private final Path directory;
        /** The size at which each file was last synced. One of the next checkpoint may still grow. */
        private Map<Path, Long> synced = Map.of();

        /** All of a job's runs share the directory itself. */
        Access(Storage storage, JobID job) throws IOException {
            super(
                    storage.getCheckpointPath(),
                    null,
                    false,
                    job,
                    storage.getMinFileSizeThreshold(),
                    storage.getWriteBufferSize());
            directory = Path.of(storage.getCheckpointPath().getPath());
        }

        @Override
        public CheckpointStorageLocation initializeLocationForCheckpoint(long checkpoint) throws IOException {
            CheckpointStorageLocation location = super.initializeLocationForCheckpoint(checkpoint);
            return (CheckpointStorageLocation) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {CheckpointStorageLocation.class},
                    (proxy, method, arguments) -> {
                        if (method.getName().equals("createMetadataOutputStream")) {
                            syncAll();
                        }
                        try {
                            return method.invoke(location, arguments);
                        } catch (InvocationTargetException e) {
                            throw requireNonNull(e.getCause());
                        }
                    });
        }

        private synchronized void syncAll() throws IOException {
            Map<Path, Long> now = new HashMap<>();
            sync(directory, now);
            synced = now;
        }

        private void sync(Path path, Map<Path, Long> now) throws IOException {
            try (FileChannel channel = FileChannel.open(path)) {
                if (Files.isDirectory(path)) {
                    try (Stream<Path> listed = Files.list(path)) {
                        for (Path each : listed.toList()) {
                            sync(each, now);
                        }
                    }
                } else {
                    now.put(path, channel.size());
                }
                if (!now.containsKey(path) || !Objects.equals(now.get(path), synced.get(path))) {
                    channel.force(true);
                }
            } catch (NoSuchFileException ofAnOlderCheckpoint) {
                now.remove(path);
            }
        }
    }
}
