package io.streamhouse.server.backup;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.Seal;
import io.streamhouse.server.DataHome;
import io.streamhouse.server.WarehouseChecks;
import io.streamhouse.server.config.Config;
import io.streamhouse.storage.file.FileStore;
import io.streamhouse.storage.lake.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Finds the lake's folders in the catalog of a data directory that no server is using. */
final class LakeFolders {
    private LakeFolders() {}

    /**
     * Those that the directory does not hold: in another warehouse, or in a cold location.
     *
     * @param home where the directory is when it runs
     */
    static List<String> outside(Path directory, Path home, Config config, FileStore files) throws IOException {
        String warehouse = Objects.requireNonNullElse(
                config.warehouse(), home.resolve("warehouse").toString());
        Image image = read(
                directory, Objects.requireNonNullElse(config.secretKeyFile(), directory.resolve(DataHome.KEY_FILE)));
        WarehouseChecks.requireUnmoved(image, warehouse);
        Set<String> folders = new TreeSet<>();
        for (LakeRecord lake : image.lakes().values()) {
            String own = Warehouse.below(warehouse, lake.target());
            String cold = Warehouse.below(
                    Objects.requireNonNullElse(lake.target().layout().coldLocation(), warehouse), lake.target());
            LakeState state = lake.retired() ? null : lake.state();
            if (state != null && !isWithin(own, home) && isEmpty(files, own)) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The lake table in " + own + " has no files",
                        "Check that the warehouse is mounted, and the s3 settings.");
            }
            if (state != null
                    && !cold.equals(own)
                    && !isWithin(cold, home)
                    && isEmpty(files, cold)
                    // A cold location is rightly empty until a compaction has moved files there.
                    && bytesIn(files, own) < state.warm().bytes()) {
                throw new StreamhouseException(
                        ErrorCode.UNAVAILABLE,
                        "The lake table in " + own + " lacks its files in " + cold,
                        "Check that the cold location is mounted, and the s3 settings.");
            }
            Stream.of(own, cold).filter(folder -> !isWithin(folder, home)).forEach(folders::add);
        }
        return List.copyOf(folders);
    }

    private static boolean isWithin(String folder, Path home) {
        return folder.startsWith(home + "/");
    }

    static boolean isEmpty(FileStore files, String folder) throws IOException {
        AtomicBoolean found = new AtomicBoolean();
        files.list(folder, entry -> found.set(true));
        return !found.get();
    }

    private static long bytesIn(FileStore files, String folder) throws IOException {
        AtomicLong bytes = new AtomicLong();
        files.list(folder, entry -> bytes.addAndGet(entry.bytes()));
        return bytes.get();
    }

    /** From a copy, since opening a catalog migrates it. */
    private static Image read(Path directory, Path keyFile) throws IOException {
        Path scratch = Files.createTempDirectory("streamhouse-backup-");
        try {
            for (String name : List.of(DataHome.CATALOG_FILE, DataHome.CATALOG_FILE + "-wal")) {
                if (Files.exists(directory.resolve(name))) {
                    Files.copy(directory.resolve(name), scratch.resolve(name));
                }
            }
            try (CatalogStore store =
                    CatalogStore.open(scratch.resolve(DataHome.CATALOG_FILE), new Seal(keyFile), edit -> {})) {
                return store.image();
            } catch (SQLException e) {
                throw new IOException(e);
            }
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }
}
