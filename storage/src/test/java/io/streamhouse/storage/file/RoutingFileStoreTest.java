package io.streamhouse.storage.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract on local disk, where the S3 settings are never used. */
class RoutingFileStoreTest extends FileStoreContract {
    private final FileStore files =
            new RoutingFileStore(new S3Settings("http://127.0.0.1", "local", true, "key", "hush"));

    @TempDir
    Path root;

    @Override
    FileStore files() {
        return files;
    }

    @Override
    String root() {
        return root.toString();
    }

    @Test
    void settingsAreCheckedAndNeverShowKeys() {
        assertThat(new S3Settings(null, "eu-west-1", false, "AKIA", "hush").toString())
                .doesNotContain("AKIA", "hush");
        assertThatThrownBy(() -> new S3Settings(null, null, false, "key", null)).hasMessageContaining("or neither");
        assertThatThrownBy(() -> new S3Settings(null, "a/b", false, null, null)).hasMessageContaining("region");
        for (String endpoint : List.of("127.0.0.1:8333", "http://key:hush@127.0.0.1", "not an address")) {
            assertThatThrownBy(() -> new S3Settings(endpoint, null, true, null, null))
                    .hasMessage("The S3 endpoint is not a server's address");
        }
    }
}
