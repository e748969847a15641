package io.streamhouse.server.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.DataHome;
import io.streamhouse.server.DirectoryMark;
import io.streamhouse.server.config.ClusterConfig;
import io.streamhouse.server.config.Config;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes a backup of a data directory that no server is using. It changes nothing in the directory. */
public final class Backup {
    /** What each start makes anew. That includes the RocksDB of each hot table. */
    private static final Pattern LEFT_OUT = Pattern.compile(
            "tmp|flink|logs|lost\\+found|restored|streamhouse\\.lock|server\\.(url|port)|.*\\.db-shm|fluss/tmp|fluss/tablets/[^/]+/[^/]+/kv-\\d+");

    private final ZipOutputStream zip;
    private final Manifest.Tally tally = new Manifest.Tally();

    private Backup(ZipOutputStream zip) {
        this.zip = zip;
    }

    /** The file appears only once it is whole. It has secrets, so only its owner can read it. */
    public static Manifest write(Path given, Config config, Path file) throws IOException {
        Path directory = Files.isDirectory(given) ? given.toRealPath() : given;
        DirectoryMark mark = requireWhole(directory, config);
        Path folder = requireNewFile(file, directory);
        try (FileChannel lock = FileChannel.open(directory.resolve(DataHome.LOCK_FILE));
                FileStore files = new RoutingFileStore(config.s3())) {
            DataHome.acquire(
                    lock, true, directory, "Stop it first, or back up a file system snapshot of the directory.");
            List<String> outside = LakeFolders.outside(directory, Path.of(mark.path()), config, files);
            if (!outside.isEmpty() && !mark.path().equals(directory.toString())) {
                throw new StreamhouseException(
                        ErrorCode.NOT_SUPPORTED,
                        directory + " is a copy of " + mark.path() + ", and lacks the lake files in " + outside.get(0),
                        "Those may have changed since. Stop the server, and back up the directory itself.");
            }
            Path partial = Files.createTempFile(folder, ".backup-", ".partial");
            partial.toFile().deleteOnExit();
            try {
                Manifest manifest;
                try (ZipOutputStream zip = new ZipOutputStream(files.create(partial.toString()))) {
                    manifest = new Backup(zip).addAll(directory, mark, outside, files);
                }
                Files.move(partial, file);
                BackupFile.sync(folder);
                return manifest;
            } finally {
                Files.deleteIfExists(partial);
            }
        }
    }

    private static DirectoryMark requireWhole(Path directory, Config config) throws IOException {
        ClusterConfig cluster = config.cluster();
        Optional<DirectoryMark> mark = DirectoryMark.read(directory);
        if (mark.isEmpty() || !Files.exists(directory.resolve(DataHome.LOCK_FILE))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    directory + " is not a data directory that this release has run on",
                    "Check --data.");
        }
        DataHome.requireNotHalfRestored(directory);
        if (!Files.exists(directory.resolve(DataHome.CATALOG_FILE))
                || !Files.exists(directory.resolve("fluss/zookeeper"))
                || cluster.flink().storage() != null) {
            throw new StreamhouseException(
                    ErrorCode.NOT_SUPPORTED,
                    directory + " holds only a part of a cluster",
                    "This command is for streamhouse start. docs/operations.md has the steps for a cluster.");
        }
        return mark.get();
    }

    private static Path requireNewFile(Path file, Path directory) throws IOException {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null
                || !Files.isDirectory(folder)
                || Files.exists(file, LinkOption.NOFOLLOW_LINKS)
                || folder.toRealPath().startsWith(directory)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "Cannot write a backup at " + file,
                    "Name a new file, in a directory that exists and is outside the data directory.");
        }
        return folder;
    }

    private Manifest addAll(Path directory, DirectoryMark mark, List<String> outside, FileStore files)
            throws IOException {
        addLocal(directory, directory);
        for (int index = 0; index < outside.size(); index++) {
            String folder = outside.get(index);
            List<String> locations = new ArrayList<>();
            files.list(folder, entry -> locations.add(entry.location()));
            for (String location : locations) {
                try (InputStream content = Channels.newInputStream(files.open(location))) {
                    add(new ZipEntry(Manifest.LAKE + index + location.substring(folder.length())), content);
                }
            }
        }
        Manifest manifest = tally.manifest(
                UUID.randomUUID().toString(),
                Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
                mark.path(),
                outside);
        zip.putNextEntry(new ZipEntry(Manifest.ENTRY));
        zip.write(Json.write(manifest).getBytes(UTF_8));
        return manifest;
    }

    /** Links are followed, since a folder may have been moved to another disk. */
    private void addLocal(Path directory, Path path) throws IOException {
        String name = directory.relativize(path).toString();
        if (LEFT_OUT.matcher(name).matches()) {
            return;
        }
        boolean isFolder = Files.isDirectory(path);
        ZipEntry entry = new ZipEntry(Manifest.DATA + name + (isFolder && !name.isEmpty() ? "/" : ""));
        entry.setComment(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)));
        try (InputStream content = isFolder ? InputStream.nullInputStream() : Files.newInputStream(path)) {
            add(entry, content);
        }
        try (Stream<Path> children = isFolder ? Files.list(path) : Stream.empty()) {
            for (Path child : children.sorted().toList()) {
                addLocal(directory, child);
            }
        }
    }

    private void add(ZipEntry entry, InputStream content) throws IOException {
        zip.setLevel(entry.getName().endsWith(".parquet") ? Deflater.NO_COMPRESSION : Deflater.BEST_SPEED);
        zip.putNextEntry(entry);
        content.transferTo(zip);
        zip.closeEntry();
        tally.add(entry);
    }
}
