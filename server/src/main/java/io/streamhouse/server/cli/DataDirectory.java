package io.streamhouse.server.cli;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The files through which a running server tells clients on its machine where it is. */
record DataDirectory(Path path) {
    static final String URL_FILE = "server.url";
    static final String TOKEN_FILE = "admin.token";

    static DataDirectory orDefault(@Nullable Path given, Console console) {
        Path path = given != null
                ? given
                : console.variable("STREAMHOUSE_DATA")
                        .map(Path::of)
                        .orElse(console.home().resolve(".streamhouse"));
        return new DataDirectory(path.toAbsolutePath().normalize());
    }

    /** Holds only the address and the token of the latest demo, under a name that is the same every time. */
    static DataDirectory ofDemo(Console console) {
        return new DataDirectory(console.stateDirectory().resolve("demo"));
    }

    Optional<String> read(String name) {
        try {
            return Optional.of(Files.readString(path.resolve(name)).strip()).filter(text -> !text.isEmpty());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new StreamhouseException(
                    ErrorCode.PERMISSION_DENIED,
                    "Could not read " + path.resolve(name),
                    "Run this as the user who started the server, or give --url and --token.",
                    e);
        }
    }
}
