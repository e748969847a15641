package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.client.CatalogEndpoint;
import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedClient;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.TableName;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Program;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

class RestoreIT {
    private static final String NEW_BACKUP = "streamhouse.stored.name";
    private static final Path DATA = StoredDirectory.PATH;

    @TempDir
    private Path folder;

    private FileChannel turn;

    /** Other checkouts on this machine have the same path. */
    @BeforeEach
    void awaitTheDirectory() throws IOException {
        turn = FileChannel.open(Path.of(DATA + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        turn.lock();
        loseTheDirectory();
    }

    @AfterEach
    void leaveTheDirectory() throws IOException {
        loseTheDirectory();
        turn.close();
    }

    private static void loseTheDirectory() {
        shell("rm", "-rf", DATA.toString());
    }

    @Test
    @EnabledIfSystemProperty(named = NEW_BACKUP, matches = ".+", disabledReason = "It is run once for each release")
    void storeThisReleasesDirectory() throws IOException {
        try (Streamhouse house = Streamhouse.startAt(DATA)) {
            StoredDirectory.fill(house);
            assertThat(house.stop()).isZero();
        }
        Path file = Files.createDirectories(StoredDirectory.BACKUPS).resolve(System.getProperty(NEW_BACKUP) + ".zip");
        run("backup", file.toString(), "--data", DATA.toString());
    }

    @Test
    void everyStoredDirectoryOpensWholeAndARestoreForgetsWhatCameAfterItsBackup() throws IOException {
        List<Path> stored;
        try (Stream<Path> files = Files.list(StoredDirectory.BACKUPS)) {
            stored = files.sorted().toList();
        }
        assertThat(stored).isNotEmpty();
        for (Path backup : stored) {
            loseTheDirectory();
            run("restore", backup.toString(), "--data", DATA.toString());
            try (Streamhouse house = Streamhouse.startAt(DATA)) {
                StoredDirectory.requireWhole(house);
                if (backup.equals(stored.get(0))) {
                    moveOnFromABackupAndGoBack(house);
                }
            }
        }
    }

    private void moveOnFromABackupAndGoBack(Streamhouse house) {
        Postgres source = Shared.postgres();
        source.createDatabase("moving");
        source.execute("moving", "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1), (2, 2)");
        house.replicate("moving", source.url("moving"));
        house.sql("SYNC moving TO WARM");
        FeedPosition before = read(house, FeedPosition.latest()).position();
        Path backup = backUpWhileItRuns(house);

        source.execute(
                "moving",
                "DELETE FROM t WHERE id = 1; UPDATE t SET n = 20; CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (7)");
        String moved =
                source.query("moving", "SELECT pg_current_wal_lsn()").get(0).get(0);
        house.sql("SYNC moving TO WARM; UPDATE kept.on_paimon SET amount = 101 WHERE id = 1");
        StoredDirectory.awaitRows(house, "SELECT count(*) FROM kept.alerts", "[[3]]");
        String forgottenFiring = house.sql("SELECT firing_id FROM kept.alerts WHERE id = 1")
                .rows()
                .get(0)
                .get(0);
        FeedPosition after = read(house, FeedPosition.latest()).position();
        Await.until(
                "the source has let go of what followed the backup",
                () -> !source.query(
                                "moving",
                                "SELECT 1 FROM pg_replication_slots WHERE database = 'moving' AND confirmed_flush_lsn >= '"
                                        + moved + "'")
                        .isEmpty());

        house.kill();
        loseTheDirectory();
        run("restore", backup.toString(), "--data", DATA.toString());
        house.restart();

        house.sql("SYNC moving TO WARM; UPDATE kept.on_paimon SET amount = 500 WHERE id = 5");
        StoredDirectory.requireRows(house, "SELECT * FROM moving.\"t$warm\", moving.later", "[[2, 20, 7]]");
        StoredDirectory.requireRows(
                house, "SELECT table_name FROM sys.history_gaps WHERE schema_name = 'moving'", "[[t]]");
        StoredDirectory.requireRows(house, "SELECT amount FROM kept.on_paimon WHERE id = 1", "[[11.00]]");
        StoredDirectory.awaitRows(
                house,
                "SELECT id FROM kept.alerts WHERE firing_id <> '" + forgottenFiring + "' ORDER BY 1",
                "[[2], [3], [5]]");
        assertThat(read(house, before).changes())
                .extracting(change -> change.row()[0])
                .containsExactly(5L);
        assertThatThrownBy(() -> read(house, after)).hasMessageContaining("restored from an earlier backup");
        house.sql("DROP SOURCE moving");
    }

    /** A copy of the frozen process's directory stands for a file system's snapshot. */
    private Path backUpWhileItRuns(Streamhouse house) {
        Path backup = folder.resolve("backup.zip");
        Path snapshot = folder.resolve("snapshot");
        house.whileFrozen(() -> shell("cp", "-a", DATA.toString(), snapshot.toString()));
        run("backup", backup.toString(), "--data", snapshot.toString());
        return backup;
    }

    private static FeedBatch read(Streamhouse house, FeedPosition from) {
        FeedClient feed = new FeedClient(new CatalogEndpoint(house.url(), house.token()));
        TableName table = new TableName("kept", "on_paimon");
        List<Column> columns = feed.read(new FeedRequest(table, List.of(), FeedPosition.latest(), 0))
                .columns();
        return feed.read(new FeedRequest(table, columns, from, 0));
    }

    private static void run(String... arguments) {
        Distribution.Outcome outcome = Distribution.run("", List.of(arguments));
        assertThat(outcome.status()).as(outcome.err()).isZero();
    }

    private static void shell(String... command) {
        Program.start(List.of(command), Map.of(), "KILL").finish(Duration.ofMinutes(1));
    }
}
