package io.streamhouse.server.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.server.DataHome;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.file.RoutingFileStore;
import io.streamhouse.storage.file.S3Settings;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A backup that is open to be read. It puts the files back where they were. It deletes nothing, and refuses places that are not empty. */
public final class BackupFile implements Closeable {
    private static final int MOST_MANIFEST_BYTES = 64 << 20;

    private final Path file;
    private final ZipFile zip;
    private final List<ZipEntry> entries;
    private final Manifest manifest;

    private BackupFile(Path file, ZipFile zip) throws IOException {
        this.file = file;
        this.zip = zip;
        entries = zip.stream()
                .<ZipEntry>map(entry -> entry)
                .filter(entry -> !entry.getName().equals(Manifest.ENTRY))
                .toList();
        manifest = readManifest();
        Manifest.Tally tally = new Manifest.Tally();
        entries.forEach(tally::add);
        if (!manifest.equals(
                tally.manifest(manifest.id(), manifest.created(), manifest.directory(), manifest.folders()))) {
            throw damaged(file, "its list of files has changed");
        }
        entries.forEach(this::location);
    }

    public static BackupFile open(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION, "There is no file " + file, "Name one that streamhouse backup wrote.");
        }
        ZipFile zip;
        try {
            zip = new ZipFile(file.toFile());
        } catch (ZipException | EOFException e) {
            throw damaged(file, "it is cut short, or is of another kind");
        }
        try {
            return new BackupFile(file, zip);
        } catch (IllegalArgumentException unreadableName) {
            zip.close();
            throw damaged(file, "its list of files cannot be read");
        } catch (IOException | RuntimeException e) {
            zip.close();
            throw e;
        }
    }

    private Manifest readManifest() throws IOException {
        ZipEntry entry = zip.getEntry(Manifest.ENTRY);
        if (entry == null || entry.getSize() > MOST_MANIFEST_BYTES) {
            throw damaged(file, "it has no " + Manifest.ENTRY);
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        copy(entry, text);
        try {
            int format = Json.MAPPER.readTree(text.toByteArray()).path("format").asInt();
            if (format > Manifest.FORMAT) {
                throw new StreamhouseException(
                        ErrorCode.FORMAT_TOO_NEW,
                        "The backup " + file + " has format " + format + ", and this release reads up to "
                                + Manifest.FORMAT,
                        "Restore it with the Streamhouse that wrote it, or a newer one.");
            }
            return Json.MAPPER.readValue(text.toByteArray(), Manifest.class);
        } catch (JsonProcessingException e) {
            throw damaged(file, "its " + Manifest.ENTRY + " cannot be read");
        }
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Reads every file against its checksum. */
    public void check() throws IOException {
        for (ZipEntry entry : entries) {
            copy(entry, OutputStream.nullOutputStream());
        }
    }

    /** One that was cut short may be run again. Until it has ended, no server starts on the directory. */
    public void into(Path given, S3Settings s3) throws IOException {
        Path directory = Path.of(manifest.directory());
        if (!real(given.toAbsolutePath().normalize()).equals(directory)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The backup is of " + directory + ", and cannot be restored at " + given,
                    "Its files name each other by their full paths. Give --data " + directory
                            + ", which may be a mount but not a symbolic link.");
        }
        Path restoring = directory.resolve(DataHome.RESTORING_FILE);
        try (FileStore files = new RoutingFileStore(s3)) {
            if (!Files.exists(restoring) || !Files.readString(restoring).startsWith(manifest.id())) {
                requireRoom(directory, files);
            }
            Files.createDirectories(directory);
            try (FileChannel lock = FileChannel.open(
                    directory.resolve(DataHome.LOCK_FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                DataHome.acquire(lock, false, directory, "Stop it first.");
                files.replace(restoring.toString(), (manifest.id() + " " + UUID.randomUUID() + "\n").getBytes(UTF_8));
                for (ZipEntry entry : entries) {
                    write(entry, files);
                }
                Files.move(restoring, directory.resolve(DataHome.RESTORED_FILE), StandardCopyOption.ATOMIC_MOVE);
                sync(directory);
            }
        }
    }

    private static Path real(Path path) throws IOException {
        return Files.exists(path)
                ? path.toRealPath()
                : real(requireNonNull(path.getParent())).resolve(requireNonNull(path.getFileName()));
    }

    /** Later files beside a lake table's own would show to engines that read it by its path. */
    private void requireRoom(Path directory, FileStore files) throws IOException {
        try (Stream<Path> present = Files.exists(directory) ? Files.list(directory) : Stream.empty()) {
            if (present.anyMatch(each -> !each.endsWith("lost+found") && !each.endsWith(DataHome.LOCK_FILE))) {
                throw notEmpty(directory.toString());
            }
        }
        for (String folder : manifest.folders()) {
            if (!LakeFolders.isEmpty(files, folder)) {
                throw notEmpty(folder);
            }
        }
    }

    private static StreamhouseException notEmpty(String place) {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                "The backup has files for " + place + ", which is not empty",
                "Stop the server, and move away or delete what is there. restore --check lists all the places.");
    }

    private void write(ZipEntry entry, FileStore files) throws IOException {
        String location = location(entry);
        if (entry.getName().startsWith(Manifest.DATA)) {
            Path path = Path.of(location);
            if (entry.isDirectory()) {
                Files.createDirectories(path);
            } else if (!Files.exists(path)) {
                Files.createFile(
                        path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            Set<PosixFilePermission> permissions = PosixFilePermissions.fromString(entry.getComment());
            permissions.add(PosixFilePermission.OWNER_WRITE);
            // The directory itself may be a mount that belongs to another user.
            if (Files.getOwner(path).equals(Files.getOwner(Path.of(manifest.directory(), DataHome.RESTORING_FILE)))) {
                Files.setPosixFilePermissions(path, permissions);
            }
            if (entry.isDirectory()) {
                sync(requireNonNull(path.getParent()));
                return;
            }
        }
        try (OutputStream out = files.create(location)) {
            copy(entry, out);
        }
    }

    private String location(ZipEntry entry) {
        String[] parts = entry.getName().split("/", 3);
        if (!Arrays.asList(entry.getName().split("/", -1)).contains("..")) {
            if (entry.getName().startsWith(Manifest.DATA)
                    && String.valueOf(entry.getComment()).matches("([r-][w-][x-]){3}")) {
                return manifest.directory() + "/" + entry.getName().substring(Manifest.DATA.length());
            }
            if (entry.getName().matches("(?s)" + Manifest.LAKE + "\\d{1,9}/.+")
                    && Integer.parseInt(parts[1]) < manifest.folders().size()) {
                return manifest.folders().get(Integer.parseInt(parts[1])) + "/" + parts[2];
            }
        }
        throw damaged(file, "it has no place for " + entry.getName());
    }

    private void copy(ZipEntry entry, OutputStream out) throws IOException {
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            in.transferTo(out);
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw damaged(file, entry.getName() + " has changed");
            }
        } catch (ZipException | EOFException e) {
            throw damaged(file, entry.getName() + " cannot be read");
        }
    }

    static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder)) {
            channel.force(true);
        }
    }

    private static StreamhouseException damaged(Path file, String why) {
        return new StreamhouseException(
                ErrorCode.INVALID_VALUE,
                file + " is not a whole backup: " + why,
                "Use another copy of it, or an earlier backup.");
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
