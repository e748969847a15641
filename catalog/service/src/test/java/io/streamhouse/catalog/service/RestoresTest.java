package io.streamhouse.catalog.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.service.store.CatalogStore;
import io.streamhouse.catalog.service.store.CutRecord;
import io.streamhouse.catalog.service.store.Seal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RestoresTest {
    private static final long SOURCE = 1;

    /** A position that a reader was given, and the commits that it had seen by then. */
    private record Reader(FeedPosition position, List<Integer> seen) {}

    private record Backup(Path file, List<Integer> commits) {}

    /** Times and offsets count the commits, so after a restore others get the same ones. */
    @Property(tries = 5, seed = "1")
    void aPositionIsKeptOnlyIfAllThatItsReaderSawStillHappened(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        Path folder = Files.createTempDirectory("restores");
        Path live = folder.resolve("catalog.db");
        List<Integer> commits = new ArrayList<>();
        List<Reader> readers = new ArrayList<>();
        List<Backup> backups = new ArrayList<>();
        try {
            for (int step = 0; step < 20; step++) {
                boolean restores = !backups.isEmpty() && random.nextInt(4) == 0;
                if (restores) {
                    Backup backup = backups.get(random.nextInt(backups.size()));
                    Files.copy(backup.file(), live, StandardCopyOption.REPLACE_EXISTING);
                    commits = new ArrayList<>(backup.commits());
                }
                try (CatalogStore store = CatalogStore.open(live, new Seal(folder.resolve("key")), edit -> {})) {
                    if (restores) {
                        Restores.note(store, "step " + step);
                        long branch = Restores.branch(store.image());
                        Restores.note(store, "step " + step);
                        assertThat(Restores.branch(store.image())).isEqualTo(branch);
                    }
                    commits.add(step);
                    readers.add(new Reader(commit(store, commits.size()), List.copyOf(commits)));
                    for (Reader reader : readers) {
                        assertThat(Restores.kept(store.image(), SOURCE, reader.position()))
                                .isEqualTo(commits.containsAll(reader.seen()));
                    }
                }
                if (random.nextInt(3) == 0) {
                    backups.add(new Backup(Files.copy(live, folder.resolve("backup-" + step)), List.copyOf(commits)));
                }
            }
        } finally {
            try (Stream<Path> files = Files.list(folder)) {
                files.forEach(file -> file.toFile().delete());
            }
            Files.delete(folder);
        }
    }

    private static FeedPosition commit(CatalogStore store, long number) {
        store.update(edit -> {
            edit.nextId();
            edit.put(SOURCE, new CutRecord(new Cut(number, number, number, Map.of()), 0, null));
        });
        return new FeedPosition(FeedPosition.VERSION, FeedPosition.Phase.CHANGES, 1, number, null, 1, number)
                .on(Restores.branch(store.image()));
    }
}
