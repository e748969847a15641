package io.streamhouse.server;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A data directory, locked for this process. The system releases the lock however the process ends. */
public final class DataHome implements AutoCloseable {
    /** Holds the base URL of the server that runs on the directory. */
    public static final String URL_FILE = "server.url";
    /** Holds the admin token, unless that came from the environment. */
    public static final String TOKEN_FILE = "admin.token";

    /** Holds the first of its ports, which with TLS is not that of the URL. */
    public static final String PORT_FILE = "server.port";

    public static final String LOCK_FILE = "streamhouse.lock";
    public static final String CATALOG_FILE = "catalog.db";
    /** Holds the catalog's key, unless the configuration names another file. */
    public static final String KEY_FILE = "secret.key";
    /** Is there while a backup is being restored, and then becomes {@link #RESTORED_FILE}. */
    public static final String RESTORING_FILE = "restoring";
    /** Holds the label of the restore that made the directory. */
    public static final String RESTORED_FILE = "restored";

    private static final String IDENTITY_FILE = "identity";
    private static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private final Path directory;
    private final FileChannel lock;

    private DataHome(Path directory, FileChannel lock) {
        this.directory = directory;
        this.lock = lock;
    }

    /** Changes nothing in a directory that is newer than this release, or is another role's. */
    public static DataHome lock(Path given, String role) throws IOException {
        Path directory = Files.createDirectories(given.toAbsolutePath()).toRealPath();
        if (DirectoryMark.read(directory).isEmpty() && !Files.exists(directory.resolve(LOCK_FILE))) {
            requireUnused(directory);
        }
        FileChannel channel =
                FileChannel.open(directory.resolve(LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            acquire(channel, false, directory, "Stop it, or give this one its own --data and --port.");
            requireNotHalfRestored(directory);
            DataHome home = new DataHome(directory, channel);
            Optional<DirectoryMark> found = DirectoryMark.read(directory);
            found.ifPresent(mark -> mark.requireUsableBy(role, directory));
            DirectoryMark own = new DirectoryMark(DirectoryMark.FORMAT, role, directory.toString());
            if (!found.equals(Optional.of(own))) {
                home.write(DirectoryMark.FILE, Json.write(own));
            }
            return home;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    /** Locks the directory's {@link #LOCK_FILE} until the channel is closed. Several may share a lock to read. */
    public static void acquire(FileChannel lockFile, boolean shared, Path directory, String hint) throws IOException {
        if (!tryLock(lockFile, shared)) {
            throw new StreamhouseException(
                    ErrorCode.DATA_DIRECTORY_IN_USE, "Another Streamhouse is running on " + directory, hint);
        }
    }

    public static void requireNotHalfRestored(Path directory) {
        if (Files.exists(directory.resolve(RESTORING_FILE))) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The restore into " + directory + " did not finish",
                    "Run streamhouse restore again.");
        }
    }

    Optional<String> restoreLabel() throws IOException {
        Path file = resolve(RESTORED_FILE);
        return Files.exists(file) ? Optional.of(Files.readString(file).strip()) : Optional.empty();
    }

    /** Starting empties folders such as tmp, which must not be somebody's own. */
    private static void requireUnused(Path directory) {
        for (String name : List.of("tmp", "fluss", "flink", "warehouse")) {
            if (Files.exists(directory.resolve(name)) && !Files.exists(directory.resolve(CATALOG_FILE))) {
                throw new StreamhouseException(
                        ErrorCode.INVALID_OPTION,
                        directory + " is not a Streamhouse data directory, and has its own " + name,
                        "Give --data a new or empty directory.");
            }
        }
    }

    private static boolean tryLock(FileChannel channel, boolean shared) throws IOException {
        try {
            return channel.tryLock(0, Long.MAX_VALUE, shared) != null;
        } catch (OverlappingFileLockException inThisProcess) {
            return false;
        }
    }

    public Path resolve(String name) {
        return directory.resolve(name);
    }

    /** It holds the sources' passwords. SQLite gives its journal the same mode. */
    Path catalogFile() throws IOException {
        Path file = resolve(CATALOG_FILE);
        return Files.exists(file) ? file : Files.createFile(file, OWNER_ONLY);
    }

    /** The stored admin token, made on first use. */
    String adminToken() throws IOException {
        Path file = resolve(TOKEN_FILE);
        String stored = Files.exists(file) ? Files.readString(file).strip() : "";
        if (!stored.isEmpty()) {
            return stored;
        }
        return keepAdminToken(Tokens.generate());
    }

    String keepAdminToken(String token) throws IOException {
        write(TOKEN_FILE, token);
        return token;
    }

    /** Tells this directory from every other, wherever it is moved. */
    String identity() throws IOException {
        if (!Files.exists(resolve(IDENTITY_FILE))) {
            write(IDENTITY_FILE, UUID.randomUUID().toString());
        }
        return Files.readString(resolve(IDENTITY_FILE)).strip();
    }

    void announce(URI url, int firstPort) throws IOException {
        write(PORT_FILE, Integer.toString(firstPort));
        write(URL_FILE, url.toString());
    }

    private void write(String name, String line) throws IOException {
        Path next = resolve(name + ".next");
        Files.deleteIfExists(next);
        Files.writeString(
                Files.createFile(next, OWNER_ONLY), line + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.move(next, resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            Files.deleteIfExists(resolve(URL_FILE));
        }
    }
}
