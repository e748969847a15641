package io.streamhouse.server.runtime;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** The few things that the runtime does with directories. */
public final class Directories {
    private Directories() {}

    public static Path create(Path directory) {
        try {
            return Files.createDirectories(directory);
        } catch (IOException failure) {
            throw unwritable(directory, failure);
        }
    }

    /** Creates the directory, without what an earlier run left in it. */
    public static Path createEmpty(Path directory) {
        try {
            delete(directory);
        } catch (IOException failure) {
            throw unwritable(directory, failure);
        }
        return create(directory);
    }

    public static void delete(Path directory) throws IOException {
        if (Files.exists(directory)) {
            PathUtils.deleteDirectory(directory);
        }
    }

    /** The matching entries by name, or none if there is no such directory. */
    public static List<Path> list(Path directory, String glob) throws IOException {
        return Files.isDirectory(directory) ? listExisting(directory, glob) : List.of();
    }

    private static List<Path> listExisting(Path directory, String glob) throws IOException {
        List<Path> entries = new ArrayList<>();
        try (DirectoryStream<Path> found = Files.newDirectoryStream(directory, glob)) {
            found.forEach(entries::add);
        }
        Collections.sort(entries);
        return entries;
    }

    /** Makes a file's content, or a directory's entries, survive a power cut. */
    public static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }

    private static StreamhouseException unwritable(Path directory, IOException cause) {
        return new StreamhouseException(
                ErrorCode.UNAVAILABLE,
                "Cannot write to " + directory,
                "Check its permissions, and that the disk has room.",
                cause);
    }
}
