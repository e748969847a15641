package io.streamhouse.server.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.access.Privilege;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.service.Catalog;
import io.streamhouse.catalog.service.lease.Candidate;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.catalog.service.lease.SharedDatabase;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.SqlLimits;
import io.streamhouse.storage.hot.HotTable;
import io.streamhouse.storage.hot.HotWriter;
import io.streamhouse.storage.row.Version;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes that an old leader had on their way reach the hot tier at each point of a new leader's statement. */
class LateWritesIT {
    @TempDir
    static Path folder;

    private static Postgres postgres;
    private static Lease lease;
    private static Workbench bench;

    @BeforeAll
    static void start() throws InterruptedException {
        postgres = Postgres.start();
        lease = new Lease(
                new SharedDatabase("postgres", patience -> postgres.connect("postgres")),
                new Candidate("server", 1, Duration.ofSeconds(5)));
        lease.join(List.of());
        lease.contend().join();
        bench = new Workbench(
                folder, SqlLimits.DEFAULT, new Catalog(lease, folder.resolve("secret.key"), Clock.systemUTC()));
    }

    @AfterAll
    static void stop() throws SQLException {
        bench.close();
        lease.close();
        postgres.close();
    }

    private static TableReference create(String name) {
        bench.run(
                "CREATE TABLE " + name + " (id BIGINT PRIMARY KEY, n BIGINT); INSERT INTO " + name + " VALUES (1, 1)");
        return new TableReference("app", name);
    }

    private static HotTable hot(TableReference name) {
        return bench.hot.table(bench.catalog.reads().table(Workbench.APP, name).generation());
    }

    private static void writeLate(TableReference name, Object... row) {
        HotWriter late = hot(name).writer();
        late.upsert(new Version(row, 1, 1, 0, false));
        late.flush();
    }

    @Test
    void oneBeforeAStatementIsNeverReadAndIsUndoneFirst() {
        writeLate(create("before"), 2L, 99L);
        assertThat(bench.run("SELECT n FROM before WHERE id = 2")).isEmpty();
        assertThat(bench.run("INSERT INTO before VALUES (2, 2); SELECT * FROM before ORDER BY id"))
                .isEqualTo("1, 1; 2, 2");
    }

    @Test
    void oneBeforeItsLookupsFailsIt() {
        TableReference name = create("looking");
        assertThatThrownBy(() ->
                        bench.tables.with(Workbench.APP, name, Set.of(Privilege.INSERT), new Cancellation(), target -> {
                            writeLate(name, 2L, 99L);
                            return target.stored().lookup(new Object[] {2L, null});
                        }))
                .hasMessageContaining("no longer leads");
        assertThat(bench.run("INSERT INTO looking VALUES (2, 2); SELECT sum(n) FROM looking"))
                .isEqualTo("3");
    }

    @Test
    void oneAmongItsWritesFailsIt() {
        TableReference name = create("writing");
        bench.beforeEachWrite(() -> {
            bench.beforeEachWrite(() -> {});
            writeLate(name, 1L, 99L);
        });
        assertThat(bench.failure("INSERT INTO writing VALUES (2, 2)")).startsWith("UNAVAILABLE");
        assertThat(bench.run("INSERT INTO writing VALUES (2, 2); SELECT * FROM writing ORDER BY id"))
                .isEqualTo("1, 1; 2, 2");
    }

    @Test
    void oneOverAnEntryOfAStreamIsNotDelivered() {
        bench.run("CREATE STREAM events (n BIGINT); INSERT INTO events VALUES (1)");
        TableReference name = new TableReference("app", "events");
        Table table = bench.catalog.reads().table(Workbench.APP, name);
        // Now the entry is in the hot tier alone.
        bench.restart();
        List<Object[]> read = new ArrayList<>();
        Runnable readFirst = () -> bench.streams()
                .transact(
                        table.sourceId(),
                        streams -> read.add(streams.find(table.id()).entry(1).row()));
        readFirst.run();
        Object[] other = read.get(0).clone();
        other[0] = 99L;
        writeLate(name, other);
        assertThatThrownBy(readFirst::run).hasMessageContaining("no longer leads");
        readFirst.run();
        assertThat(read).extracting(row -> row[0]).containsExactly(1L, 1L);
    }
}
