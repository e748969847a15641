package io.streamhouse.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.table.LakeFormat;
import io.streamhouse.storage.hot.MemoryHotStore;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnderstudyTest {
    /** A standby only logs a failure, so nothing else would show that it no longer reaches the lakes. */
    @Test
    void readsBackARowOfEachLakeAndLeavesNothing(@TempDir Path folder) throws Exception {
        MemoryHotStore hot = new MemoryHotStore();
        assertThat(Understudy.rehearse(folder.resolve("own"), hot)).isEqualTo(LakeFormat.values().length);
        assertThat(hot.generations()).isEmpty();
        assertThat(folder).isEmptyDirectory();
    }
}
