package io.streamhouse.server.reflexes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sandbox.TemporaryDirectory;
import io.streamhouse.storage.file.LocalFileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReflexJournalTest {
    private static final List<DataType> TYPES = List.of(DataType.Primitive.BIGINT);

    /** What a reflex has committed. */
    private record Model(long step, Map<Integer, Long> wakes, List<Long> waiting) {}

    /** One copy of the job, and how many commits there had been when it last made one. */
    private static final class Copy {
        ReflexStore store;
        long commits;
    }

    private Path folder;
    private int files;
    private long commits;

    private ReflexStore open() {
        return new ReflexStore(
                folder.resolve(files++ + ".db"), TYPES, new ReflexJournal(new LocalFileStore(), folder + "/shared", 3));
    }

    @Property(tries = 4, seed = "10", shrinking = ShrinkingMode.OFF)
    void aNewCopyHasEveryCommitAndAnOlderOneMakesNoMore(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<Copy> copies = new ArrayList<>();
        try (TemporaryDirectory directory = new TemporaryDirectory("reflex-")) {
            folder = directory.path();
            Model model = null;
            for (int step = 1; step <= 40; step++) {
                if (copies.isEmpty() || random.nextInt(8) == 0) {
                    Copy copy = new Copy();
                    copy.store = open();
                    copy.commits = model == null ? commits : ++commits;
                    copies.add(copy);
                    assertThat(copy.store.position() == null ? null : read(copy.store))
                            .isEqualTo(model);
                }
                Copy copy = copies.get(random.nextInt(5) == 0 ? 0 : copies.size() - 1);
                change(copy.store, step, random);
                if (copy.commits == commits) {
                    copy.store.commit();
                    copy.commits = ++commits;
                    model = read(copy.store);
                } else {
                    assertThatThrownBy(copy.store::commit).hasMessageContaining("gone further");
                    copy.store.close();
                    copies.remove(copy);
                }
            }
            try (Stream<Path> kept = Files.list(folder.resolve("shared/commits"))) {
                assertThat(kept.count()).isLessThan(8);
            }
            copies.forEach(copy -> copy.store.close());
        }
    }

    private static void change(ReflexStore store, long step, Random random) {
        byte[] key = {(byte) random.nextInt(4)};
        byte[] row = store.encode(new Object[] {step});
        switch (random.nextInt(5)) {
            case 0, 1 ->
                store.put(new ReflexStore.KeyState(key, random.nextBoolean() ? row : null, true, Long.MIN_VALUE, step));
            case 2 -> store.forget(key);
            case 3 -> store.fire(step, row);
            default -> store.settle(store.settled() + Math.min(1, store.waiting()), ReflexStore.DELIVERED);
        }
        store.reach(FeedPosition.after(step));
    }

    private static Model read(ReflexStore store) {
        Map<Integer, Long> wakes = new HashMap<>();
        for (int key = 0; key < 4; key++) {
            store.find(new byte[] {(byte) key})
                    .filter(state -> state.holds() && state.quietMicros() == Long.MIN_VALUE)
                    .ifPresent(state -> wakes.put(
                            (int) state.key()[0], state.row() == null ? -state.wakeMicros() : state.wakeMicros()));
        }
        List<Long> waiting = store.firings(100).stream()
                .flatMap(firing -> Stream.of(firing.number(), (Long) firing.row()[0]))
                .toList();
        return new Model(store.position().micros(), wakes, waiting);
    }

    @Test
    void aLargeCommitIsABaseAndANewerFormatIsRefused(@TempDir Path temporary) throws IOException {
        folder = temporary;
        try (ReflexStore store = open()) {
            store.reach(FeedPosition.after(1));
            store.commit();
            for (byte key = 0; key < 10; key++) {
                store.put(new ReflexStore.KeyState(new byte[] {key}, new byte[1 << 20], true, 0, key));
            }
            store.commit();
        }
        try (ReflexStore store = open()) {
            assertThat(store.find(new byte[] {9}).orElseThrow().row()).hasSize(1 << 20);
        }
        Files.write(folder.resolve("shared/commits/4"), new byte[] {2});

        assertThatThrownBy(this::open).hasMessageContaining("in format 2");
    }
}
