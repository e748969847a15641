package io.streamhouse.server.cli;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** Leaves a running demo's URL and token where {@code --demo} looks for them. */
final class DemoAddress implements AutoCloseable {
    private final DataDirectory directory;
    private final String token;

    DemoAddress(Console console, URI url, String token) throws IOException {
        this.directory = DataDirectory.ofDemo(console);
        this.token = token;
        Files.createDirectories(directory.path());
        Files.setPosixFilePermissions(directory.path(), PosixFilePermissions.fromString("rwx------"));
        Files.writeString(directory.path().resolve(DataDirectory.TOKEN_FILE), token);
        Files.writeString(directory.path().resolve(DataDirectory.URL_FILE), url.toString());
    }

    @Override
    public void close() throws IOException {
        // A later demo may have taken the place.
        if (directory.read(DataDirectory.TOKEN_FILE).equals(Optional.of(token))) {
            Files.deleteIfExists(directory.path().resolve(DataDirectory.URL_FILE));
            Files.deleteIfExists(directory.path().resolve(DataDirectory.TOKEN_FILE));
        }
    }
}
