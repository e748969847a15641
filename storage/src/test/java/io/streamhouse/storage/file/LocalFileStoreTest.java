package io.streamhouse.storage.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileStoreTest {
    private final FileStore files = new LocalFileStore();

    @TempDir
    Path root;

    @Test
    void writesListsAndDeletes() throws IOException {
        String location = root + "/a/b/file";
        try (OutputStream out = files.create(location)) {
            out.write(7);
            out.write(new byte[100_000]);
        }
        assertThat(files.find(location).orElseThrow().bytes()).isEqualTo(100_001);
        assertThat(files.find(root + "/a")).isEmpty();
        assertThat(list(root + "/a")).containsExactly(location);
        assertThat(list(root + "/none")).isEmpty();

        files.delete(location);
        files.delete(location);
        assertThatThrownBy(() -> files.open(location)).isInstanceOf(NoSuchFileException.class);
        files.replace(location, new byte[1]);
        files.deleteFolder(root + "/a");
        files.deleteFolder(root + "/a");
        assertThat(root).isEmptyDirectory();
    }

    @Test
    void ofManyCreatorsOneWinsAndNoDraftIsLeft() throws IOException {
        String location = root + "/new/file";
        List<Integer> winners = IntStream.range(0, 8)
                .parallel()
                .filter(each -> {
                    try {
                        return files.createIfAbsent(location, new byte[] {(byte) each});
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .boxed()
                .toList();
        assertThat(winners).hasSize(1);
        assertThat(Path.of(location))
                .hasBinaryContent(new byte[] {winners.get(0).byteValue()});
        files.replace(location, new byte[] {42});
        assertThat(Path.of(location)).hasBinaryContent(new byte[] {42});
        assertThat(list(root.toString())).containsExactly(location);
    }

    @Test
    void refusesWhatIsNotAnAbsolutePath() {
        assertThatThrownBy(() -> files.create("s3://bucket/key")).hasMessageContaining("not an absolute path");
    }

    private List<String> list(String folder) throws IOException {
        List<String> found = new ArrayList<>();
        files.list(folder, entry -> found.add(entry.location()));
        return found;
    }
}
