package io.streamhouse.server.objects;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import io.streamhouse.storage.file.S3Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where jobs keep their files, and where they find the server. Safe to share between threads. */
public final class JobSite implements Closeable {
    private final String storage;
    private final boolean shared;
    private final S3Settings s3;
    private final FileStore files;
    private final CatalogEndpoint server;

    private JobSite(String storage, boolean shared, S3Settings s3, CatalogEndpoint server) {
        this.storage = storage;
        this.shared = shared;
        this.s3 = s3;
        this.server = server;
        files = new RoutingFileStore(s3);
    }

    /** For jobs that live and die with this process, and keep their files in its data directory. */
    public static JobSite local(Path home, URI server) {
        return new JobSite(
                home.toAbsolutePath().toString(), false, S3Settings.DEFAULTS, new CatalogEndpoint(server, ""));
    }

    /** For jobs that run anywhere. The endpoint's token is not used. */
    public static JobSite shared(String storage, S3Settings s3, CatalogEndpoint server) {
        return new JobSite(storage, true, s3, server);
    }

    public boolean isShared() {
        return shared;
    }

    public FileStore files() {
        return files;
    }

    public String location(String name) {
        return storage + "/" + name;
    }

    public CatalogEndpoint endpoint(String token) {
        return new CatalogEndpoint(server.url(), token, server.authorities(), server.cluster());
    }

    /** The name of a task's own folder, which on one machine is the given one. */
    public String scratch(String name, Path local) {
        // Several catalogs may share a task manager.
        return shared ? "streamhouse-" + Integer.toHexString(storage.hashCode()) + "-" + name : local.toString();
    }

    JobFolder folder(long objectId) throws IOException {
        String location = location("jobs/" + objectId);
        return shared
                ? new JobFolder(location, s3, scratch("job-" + objectId, Path.of("")))
                : JobFolder.local(Files.createDirectories(Path.of(location)));
    }

    /** Refuses a data directory that has jobs' state which this site would not find, so that they would start over. */
    public void requireNoneLeftIn(Path home) {
        try (JobSite own = local(home, server.url())) {
            if (shared && !own.folders().isEmpty()) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        "The jobs of this catalog have their state in " + own.location("jobs")
                                + ", and would not find it in " + storage,
                        "Start it with its earlier settings, and drop its views, reflexes, sinks, derived streams and functions in jars. Create them again after the change.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The objects that have a folder. */
    Set<Long> folders() throws IOException {
        String root = location("jobs");
        Set<String> names = new HashSet<>();
        if (!root.startsWith("/")) {
            files.list(
                    root,
                    file -> names.add(
                            file.location().substring(root.length() + 1).replaceFirst("/.*", "")));
        } else if (Files.isDirectory(Path.of(root))) {
            try (Stream<Path> listed = Files.list(Path.of(root))) {
                listed.forEach(folder -> names.add(folder.getFileName().toString()));
            }
        }
        return names.stream()
                .filter(name -> name.matches("\\d{1,18}"))
                .map(Long::valueOf)
                .collect(Collectors.toSet());
    }

    void remove(long objectId) throws IOException {
        files.deleteFolder(location("jobs/" + objectId));
    }

    @Override
    public void close() throws IOException {
        files.close();
    }
}
