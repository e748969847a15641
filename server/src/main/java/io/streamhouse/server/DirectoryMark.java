package io.streamhouse.server;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * What a data directory says of itself.
 *
 * @param format the version of the whole directory: its layout, and the files that Fluss, ZooKeeper and Flink keep in it
 * @param role as {@code streamhouse run} names it; {@code streamhouse start} is a server
 * @param path where it was made
 */
public record DirectoryMark(int format, String role, String path) {
    public static final String FILE = "directory.json";
    public static final String SERVER = "server";

    static final int FORMAT = 1;

    /** Empty if the directory has none. A newer format is refused. */
    public static Optional<DirectoryMark> read(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        JsonNode json;
        try {
            json = Json.MAPPER.readTree(file.toFile());
        } catch (JsonProcessingException e) {
            throw damaged(file);
        }
        int format = json.path("format").asInt();
        if (format > FORMAT) {
            throw new StreamhouseException(
                    ErrorCode.FORMAT_TOO_NEW,
                    "The data directory " + directory + " has format " + format + ", and this release reads up to "
                            + FORMAT,
                    "Run the newer Streamhouse that wrote it, or restore a backup from before the upgrade.");
        }
        if (format < 1 || !json.path("role").isTextual() || !json.path("path").isTextual()) {
            throw damaged(file);
        }
        return Optional.of(new DirectoryMark(
                format, json.path("role").asText(), json.path("path").asText()));
    }

    private static StreamhouseException damaged(Path file) {
        return new StreamhouseException(
                ErrorCode.INVALID_OPTION,
                file + " is damaged, or is not Streamhouse's",
                "Check --data, or restore the directory from a backup.");
    }

    void requireUsableBy(String wanted, Path directory) {
        if (!role.equals(wanted)) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    directory + " is the data directory of the role " + role + ", not of " + wanted,
                    "Give each process a --data of its own.");
        }
        // An embedded hot tier names its snapshots by their full paths, so a copy would delete the original's.
        if (role.equals(SERVER) && Files.exists(directory.resolve("fluss")) && !path.equals(directory.toString())) {
            throw new StreamhouseException(
                    ErrorCode.INVALID_OPTION,
                    "The data directory " + directory + " was made at " + path + ", and cannot be used elsewhere",
                    "Move it back, or mount it there. A symbolic link will not do.");
        }
    }
}
