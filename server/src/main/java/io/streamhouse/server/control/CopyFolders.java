package io.streamhouse.server.control;

import io.streamhouse.catalog.service.Catalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Each source has a folder for the journals of its unfinished copies, which outlasts a restart but not the source. */
public record CopyFolders(Catalog catalog, Path root) {
    /** How often {@link #round} is to be called. */
    public static final Duration PERIOD = Duration.ofSeconds(10);

    public Path of(long sourceId) {
        return root.resolve(Long.toString(sourceId));
    }

    public void round() {
        try (Stream<Path> listed = Files.isDirectory(root) ? Files.list(root) : Stream.empty()) {
            // Listed first, so that a source made meanwhile is among those kept.
            List<Path> folders = listed.filter(
                            folder -> folder.getFileName().toString().matches("\\d+"))
                    .toList();
            Set<Path> kept = catalog.store().image().sources().keySet().stream()
                    .map(this::of)
                    .collect(Collectors.toSet());
            for (Path folder : folders) {
                if (!kept.contains(folder)) {
                    PathUtils.deleteDirectory(folder);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
