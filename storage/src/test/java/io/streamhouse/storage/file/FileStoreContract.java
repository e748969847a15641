package io.streamhouse.storage.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What every {@link FileStore} promises. */
abstract class FileStoreContract {
    abstract FileStore files();

    /** An empty folder, the same throughout a test. */
    abstract String root();

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    byte[] read(String location) throws IOException {
        try (InputStream in = Channels.newInputStream(files().open(location))) {
            return in.readAllBytes();
        }
    }

    List<String> list(String folder) throws IOException {
        List<String> found = new ArrayList<>();
        files().list(folder, entry -> found.add(entry.location()));
        return found;
    }

    @Test
    void filesOfAnySizeComeBackWhole() throws IOException {
        for (int length : List.of(0, 1, 256 << 10, S3Upload.PART_BYTES, 2 * S3Upload.PART_BYTES + 1)) {
            String location = root() + "/a/b/" + length;
            byte[] content = randomBytes(length);
            try (OutputStream out = files().create(location)) {
                for (int done = 0; done < length; done += 99_991) {
                    out.write(content[done]);
                    out.write(content, done + 1, Math.min(99_991, length - done) - 1);
                }
            }
            assertThat(files().find(location).orElseThrow().bytes()).isEqualTo(length);
            assertThat(Arrays.mismatch(read(location), content)).isEqualTo(-1);
        }
    }

    @Test
    void anyRangeCanBeRead() throws IOException {
        byte[] content = randomBytes(3_000_000);
        files().replace(root() + "/file", content);
        Random random = new Random(3);
        try (SeekableByteChannel file = files().open(root() + "/file")) {
            assertThat(file.size()).isEqualTo(content.length);
            for (int round = 0; round < 40; round++) {
                int from = random.nextInt(content.length);
                int to = Math.min(content.length, from + 1 + random.nextInt(1 << round / 2));
                byte[] part = Channels.newInputStream(file.position(from)).readNBytes(to - from);
                assertThat(Arrays.mismatch(part, 0, part.length, content, from, to))
                        .isEqualTo(-1);
                assertThat(file.position()).isEqualTo(to);
            }
            assertThat(file.position(content.length).read(ByteBuffer.allocate(1)))
                    .isEqualTo(-1);
        }
    }

    @Test
    void aMissingFileIsNotFoundAndMayBeDeleted() throws IOException {
        String location = root() + "/file";
        files().replace(location, new byte[1]);
        files().delete(location);
        files().delete(location);

        assertThat(files().find(location)).isEmpty();
        assertThatThrownBy(() -> files().open(location)).isInstanceOf(NoSuchFileException.class);
    }

    @Test
    void ofManyCreatorsOneWinsUntilTheFileIsReplaced() throws Exception {
        String location = root() + "/file";
        ExecutorService threads = Executors.newFixedThreadPool(6);
        List<Future<Boolean>> outcomes = threads.invokeAll(IntStream.range(0, 6)
                .<Callable<Boolean>>mapToObj(each -> () -> files().createIfAbsent(location, new byte[] {(byte) each}))
                .toList());
        threads.shutdown();

        byte winner = read(location)[0];
        for (int each = 0; each < outcomes.size(); each++) {
            assertThat(outcomes.get(each).get()).isEqualTo(each == winner);
        }
        files().replace(location, new byte[] {42});
        assertThat(read(location)).containsExactly(42);
    }

    @Test
    void aFolderHoldsWhatIsBelowItAndNotItsNamesakes() throws IOException {
        List<String> inside = List.of(root() + "/t/day=a b+c%2F&d#e?/file", root() + "/t/file");
        String namesake = root() + "/t2/file";
        for (String location : List.of(inside.get(0), inside.get(1), namesake)) {
            files().replace(location, new byte[3]);
        }
        assertThat(list(root() + "/t")).containsExactlyInAnyOrderElementsOf(inside);
        assertThat(list(root() + "/none")).isEmpty();
        assertThat(read(inside.get(0))).hasSize(3);

        files().deleteFolder(root() + "/t");
        files().deleteFolder(root() + "/t");
        assertThat(list(root())).containsExactly(namesake);
    }
}
