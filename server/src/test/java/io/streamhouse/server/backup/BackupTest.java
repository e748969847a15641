package io.streamhouse.server.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.Json;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.LakeState;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.LakeRecord;
import io.streamhouse.catalog.service.store.Seal;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType.Primitive;
import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.catalog.table.LakeLayout;
import io.streamhouse.catalog.table.LakeTarget;
import io.streamhouse.catalog.table.TableSchema;
import io.streamhouse.server.DataHome;
import io.streamhouse.server.DirectoryMark;
import io.streamhouse.server.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private Path root;
    private Path data;
    private Path file;
    private Config config;
    private final Map<Path, String> contents = new HashMap<>();

    /** A data directory whose one lake table is in a warehouse and a cold location outside it. */
    @BeforeEach
    void makeDirectory(@TempDir Path temporary) throws Exception {
        root = temporary.toRealPath();
        data = root.resolve("data");
        file = root.resolve("backup.zip");
        config = Config.load(
                null, Map.of("STREAMHOUSE_WAREHOUSE", root.resolve("lake").toString()));
        DataHome.lock(data, DirectoryMark.SERVER).close();
        try (CatalogStore store = CatalogStore.open(
                data.resolve(DataHome.CATALOG_FILE), new Seal(data.resolve(DataHome.KEY_FILE)), edit -> {})) {
            store.update(edit -> edit.put(LakeRecord.of(new LakeTarget(
                    1,
                    "w/s/t-1",
                    new LakeLayout(
                            LakeFormat.ICEBERG,
                            false,
                            null,
                            root.resolve("cold").toString())))));
        }
        for (String name : List.of(
                "data/fluss/zookeeper/log",
                "data/admin.token",
                "data/jobs/7/é x",
                "lake/w/s/t-1/data/a.parquet",
                "cold/w/s/t-1/b.parquet")) {
            contents.put(write(name), name);
        }
        Files.setPosixFilePermissions(data.resolve("admin.token"), PosixFilePermissions.fromString("rw-------"));
        Files.createDirectory(data.resolve("empty"));
        write("data/tmp/scratch");
        write("lake/w/s/t-10/of-another");
    }

    private Path write(String name) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), name);
    }

    private void loseEverything() throws IOException {
        for (String name : List.of("data", "lake", "cold")) {
            if (Files.exists(root.resolve(name))) {
                PathUtils.deleteDirectory(root.resolve(name));
            }
        }
    }

    private void restore(Path from, Path into) throws IOException {
        try (BackupFile backup = BackupFile.open(from)) {
            backup.into(into, config.s3());
        }
    }

    private void requireRestored() throws IOException {
        contents.forEach((path, text) -> assertThat(path).usingCharset(UTF_8).hasContent(text));
        assertThat(Files.getPosixFilePermissions(data.resolve("admin.token"))).hasSize(2);
        assertThat(data.resolve("empty")).isEmptyDirectory();
    }

    @Test
    void bringsBackTheDirectoryAndItsLakeAndNothingElse() throws IOException {
        Backup.write(data, config, file);
        loseEverything();
        restore(file, data);

        requireRestored();
        assertThat(data.resolve("tmp")).doesNotExist();
        assertThat(root.resolve("lake/w/s/t-10")).doesNotExist();
        assertThat(Files.getPosixFilePermissions(file)).hasSize(2);
        DataHome.lock(data, DirectoryMark.SERVER).close();
    }

    @Test
    void refusesWhatItCannotBackUpWhole() throws IOException {
        DataHome running = DataHome.lock(data, DirectoryMark.SERVER);
        try (running) {
            assertThatThrownBy(() -> Backup.write(data, config, file)).hasMessageContaining("is running");
        }
        assertThatThrownBy(() -> Backup.write(root, config, file)).hasMessageContaining("is not a data directory");
        assertThatThrownBy(() -> Backup.write(data, config, data.resolve("inside.zip")))
                .hasMessageContaining("Cannot write");
        assertThatThrownBy(() -> Backup.write(data, config, write("earlier.zip")))
                .hasMessageContaining("Cannot write");
        PathUtils.copyDirectory(data, root.resolve("snapshot"));
        assertThatThrownBy(() -> Backup.write(root.resolve("snapshot"), config, file))
                .hasMessageContaining("lacks the lake files");
        Files.delete(data.resolve(DataHome.CATALOG_FILE));
        assertThatThrownBy(() -> Backup.write(data, config, file)).hasMessageContaining("only a part of a cluster");
        assertThat(file).doesNotExist();
    }

    @Test
    void refusesAColdLocationThatHasLostItsFilesButNotOneThatHasHadNone() throws Exception {
        long cold = Files.size(root.resolve("cold/w/s/t-1/b.parquet"));
        long warm = Files.size(root.resolve("lake/w/s/t-1/data/a.parquet"));
        PathUtils.deleteDirectory(root.resolve("cold"));

        reportSize(warm + cold);
        assertThatThrownBy(() -> Backup.write(data, config, file)).hasMessageContaining("lacks its files in");
        assertThat(file).doesNotExist();

        reportSize(warm);
        Backup.write(data, config, file);
        assertThat(file).exists();
    }

    private void reportSize(long bytes) throws Exception {
        TableSchema schema = new TableSchema(List.of(new Column(1, "id", Primitive.BIGINT)), List.of(0));
        LakeSnapshot snapshot = new LakeSnapshot(1, new TableCut(1, 1, 1, 1, 1), schema, 1, bytes, 1, 0);
        LakeState state = new LakeState(root.resolve("lake/w/s/t-1").toString(), snapshot, snapshot);
        try (CatalogStore store = CatalogStore.open(
                data.resolve(DataHome.CATALOG_FILE), new Seal(data.resolve(DataHome.KEY_FILE)), edit -> {})) {
            LakeRecord lake = store.image().lakes().values().iterator().next();
            store.update(edit -> edit.put(lake.withState(state, List.of())));
        }
    }

    @Test
    void restoresOnlyIntoItsOwnEmptyPlaces() throws IOException {
        Backup.write(data, config, file);

        assertThatThrownBy(() -> restore(file, root.resolve("other"))).hasMessageContaining("cannot be restored at");
        assertThatThrownBy(() -> restore(file, data)).hasMessageContaining(data + ", which is not empty");
        PathUtils.deleteDirectory(data);
        assertThatThrownBy(() -> restore(file, data)).hasMessageContaining("t-1, which is not empty");
        assertThat(data).doesNotExist();
    }

    @Test
    void aRestoreThatFailsHalfwayLetsNothingStartAndCanBeRunAgain() throws IOException {
        Backup.write(data, config, file);
        loseEverything();
        byte[] bytes = Files.readAllBytes(file);
        bytes[new String(bytes, ISO_8859_1).indexOf("cold/w/s/t-1/b.parquet")]++;

        assertThatThrownBy(() -> restore(Files.write(root.resolve("damaged.zip"), bytes), data))
                .hasMessageContaining("b.parquet has changed");
        assertThatThrownBy(() -> DataHome.lock(data, DirectoryMark.SERVER)).hasMessageContaining("did not finish");
        restore(file, data);
        requireRestored();
    }

    @Test
    void damageIsRefusedOrMakesNoDifference() throws IOException {
        Backup.write(data, config, file);
        byte[] whole = Files.readAllBytes(file);
        Random random = new Random(1);
        int refused = 0;
        for (int run = 0; run < 300; run++) {
            byte[] bytes = Arrays.copyOf(whole, run % 10 == 0 ? 1 + random.nextInt(whole.length) : whole.length);
            bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
            Path damaged = Files.write(root.resolve("damaged-" + run), bytes);
            try (BackupFile backup = BackupFile.open(damaged)) {
                backup.check();
            } catch (StreamhouseException e) {
                assertThat(e).hasMessageContaining("is not a whole backup");
                refused++;
                continue;
            }
            assertThat(entries(damaged)).isEqualTo(entries(file));
        }
        assertThat(refused).isGreaterThan(150);
    }

    private static Map<String, String> entries(Path archive) throws IOException {
        Map<String, String> entries = new HashMap<>();
        try (ZipFile zip = new ZipFile(archive.toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                entries.put(
                        entry.getName(),
                        entry.getComment()
                                + Arrays.toString(zip.getInputStream(entry).readAllBytes()));
            }
        }
        return entries;
    }

    @Test
    void refusesANewerFormatAndAnEntryThatLeavesItsFolder() throws IOException {
        for (int format : List.of(2, 1)) {
            Path made = root.resolve("made-" + format);
            try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(made))) {
                ZipEntry entry = new ZipEntry("data/../outside");
                entry.setComment("rw-------");
                zip.putNextEntry(entry);
                zip.closeEntry();
                Manifest.Tally tally = new Manifest.Tally();
                tally.add(entry);
                zip.putNextEntry(new ZipEntry(Manifest.ENTRY));
                zip.write(Json.write(tally.manifest("id", "now", data.toString(), List.of()))
                        .replace("\"format\":1", "\"format\":" + format)
                        .getBytes(UTF_8));
            }

            assertThatThrownBy(() -> BackupFile.open(made))
                    .hasMessageContaining(format == 2 ? "has format 2" : "has no place for");
        }
    }
}
