package io.streamhouse.storage.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.storage.lake.LakeScan;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class DiskFileCacheTest {
    private static final int FILE_BYTES = 100;
    private static final int ROOM = 4;

    private final List<String> fetched = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile CountDownLatch fetchesToMeet = new CountDownLatch(0);
    private DiskFileCache cache;

    @TempDir
    Path root;

    @BeforeEach
    void open() throws IOException {
        FileStore local = new LocalFileStore();
        FileStore watched = (FileStore) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {FileStore.class}, (proxy, method, arguments) -> {
                    fetched.add(Path.of((String) arguments[0]).getFileName().toString());
                    fetchesToMeet.countDown();
                    assertThat(fetchesToMeet.await(1, TimeUnit.MINUTES)).isTrue();
                    return local.open((String) arguments[0]);
                });
        cache = new DiskFileCache(watched, root.resolve("warehouse"), root.resolve("cache"), ROOM * FILE_BYTES);
    }

    @AfterEach
    void close() {
        threads.shutdownNow();
        cache.close();
    }

    private static String content(int number) {
        return String.format("%" + FILE_BYTES + "d", number);
    }

    private List<LakeScan.DataFile> cold(int... numbers) throws IOException {
        List<LakeScan.DataFile> files = new ArrayList<>();
        for (int number : numbers) {
            Path path = Files.createDirectories(root.resolve("warehouse-cold")).resolve(Integer.toString(number));
            if (!Files.exists(path)) {
                Files.writeString(path, content(number));
            }
            files.add(new LakeScan.DataFile(path.toString(), 1, FILE_BYTES, new RoaringBitmap()));
        }
        return files;
    }

    private long copies() throws IOException {
        try (Stream<Path> files = Files.list(root.resolve("cache"))) {
            return files.count();
        }
    }

    @Test
    void warehouseFilesAreHandedOutAsTheyAreAndOthersAreCopiedOnce() throws IOException {
        Path own = root.resolve("warehouse/t/file");
        List<LakeScan.DataFile> files = cold(1, 1);
        files.add(1, new LakeScan.DataFile(own.toString(), 1, 1 << 30, new RoaringBitmap()));

        try (FileCache.Lease lease = cache.lease(files)) {
            assertThat(lease.paths())
                    .containsExactly(lease.paths().get(0), own, lease.paths().get(0));
            assertThat(lease.paths().get(0)).hasParentRaw(root.resolve("cache")).hasContent(content(1));
        }
        cache.lease(files).close();
        assertThat(fetched).containsExactly("1");
    }

    @Test
    void filesAreFetchedSideBySideAndSharedBetweenQueries() throws Exception {
        fetchesToMeet = new CountDownLatch(3);
        List<LakeScan.DataFile> files = cold(1, 2, 3);

        for (Future<FileCache.Lease> lease :
                threads.invokeAll(Collections.<Callable<FileCache.Lease>>nCopies(6, () -> cache.lease(files)))) {
            assertThat(lease.get().paths().get(2)).hasContent(content(3));
        }
        assertThat(fetched).containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aQueryThatCanNeverFitIsRefusedAndOneThatCanWaitsForRoom() throws Exception {
        assertThatThrownBy(() -> cache.lease(cold(1, 2, 3, 4, 5)))
                .isInstanceOfSatisfying(
                        StreamhouseException.class,
                        refusal -> assertThat(refusal.hint()).contains("cache.size"))
                .hasMessage("The query needs 500 bytes of lake files, and the file cache holds 400");

        FileCache.Lease first = cache.lease(cold(1, 2, 3));
        List<LakeScan.DataFile> others = cold(4, 5);
        FutureTask<FileCache.Lease> second = new FutureTask<>(() -> cache.lease(others));
        Thread query = new Thread(second);
        query.start();
        while (query.isAlive() && query.getState() != Thread.State.TIMED_WAITING) {
            Thread.sleep(1);
        }
        assertThat(second).isNotDone();
        first.close();
        assertThat(second.get().paths()).allMatch(Files::exists);
    }

    @Test
    void aFailedFetchHoldsNoRoomAndIsTriedAgain() throws IOException {
        List<LakeScan.DataFile> files = cold(1);
        Path source = Path.of(files.get(0).location());
        Files.writeString(source, "short");
        assertThatThrownBy(() -> cache.lease(files)).hasMessageEndingWith("has 5 bytes, and should have 100");
        Files.delete(source);
        assertThatThrownBy(() -> cache.lease(files)).isInstanceOf(NoSuchFileException.class);

        cache.lease(cold(2, 3, 4, 5)).close();
        assertThat(cache.lease(cold(1)).paths().get(0)).hasContent(content(1));
    }

    @Test
    void whatAnEarlierProcessLeftIsNotTrusted() throws IOException {
        Files.writeString(cache.lease(cold(1)).paths().get(0), "torn");
        cache.close();
        open();

        assertThat(copies()).isZero();
        assertThat(cache.lease(cold(1)).paths().get(0)).hasContent(content(1));
    }

    @Test
    void randomLeasesFetchWhatAModelOfLeastRecentUseWould() throws IOException {
        Random random = new Random(8);
        List<Integer> oldestFirst = new ArrayList<>();
        Map<FileCache.Lease, Integer> leases = new LinkedHashMap<>();
        for (int step = 0; step < 500; step++) {
            if (leases.size() == ROOM || (!leases.isEmpty() && random.nextBoolean())) {
                FileCache.Lease done = List.copyOf(leases.keySet()).get(random.nextInt(leases.size()));
                assertThat(done.paths().get(0)).hasContent(content(leases.remove(done)));
                done.close();
                done.close();
                continue;
            }
            Integer number = random.nextInt(2 * ROOM);
            boolean hit = oldestFirst.remove(number);
            if (oldestFirst.size() == ROOM) {
                oldestFirst.remove(oldestFirst.stream()
                        .filter(old -> !leases.containsValue(old))
                        .findFirst()
                        .orElseThrow());
            }
            oldestFirst.add(number);
            fetched.clear();
            leases.put(cache.lease(cold(number)), number);

            assertThat(fetched).hasSize(hit ? 0 : 1);
            assertThat(copies()).isEqualTo(oldestFirst.size());
        }
    }
}
