package io.streamhouse.server.objects;

import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import io.streamhouse.storage.file.S3Settings;
import java.io.Serializable;
import java.nio.file.Path;

/**
 * Where one object's job keeps its files. It travels inside the job.
 *
 * @param location outlasts every process, and is removed after the object
 * @param scratch for a {@link io.streamhouse.connectors.flink.TaskFolder}; on one machine it is the location itself
 */
public record JobFolder(String location, S3Settings s3, String scratch) implements Serializable {
    public static JobFolder local(Path folder) {
        String path = folder.toAbsolutePath().toString();
        return new JobFolder(path, S3Settings.DEFAULTS, path);
    }

    /** Whether the job may move to another machine, and two copies of it may overlap. */
    public boolean isShared() {
        return !location.equals(scratch);
    }

    /** The caller closes it. */
    public FileStore open() {
        return new RoutingFileStore(s3);
    }

    public String file(String name) {
        return location + "/" + name;
    }
}
