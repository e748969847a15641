package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.Program;
import java.io.File;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whole transactions, each exactly once, whenever either side dies. */
class CrashIT {
    private static final String BALANCES =
            "SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers), (SELECT sum(bbalance) FROM pgbench_branches)";
    private static final String CHECKSUM = "SELECT count(*), sum(CAST(aid AS bigint) * abalance) FROM pgbench_accounts";

    private static void assertNeverTorn(Replica bank) {
        Set<String> seen = new HashSet<>();
        Await.until("the balances have moved 20 times", () -> {
            List<String> sums = bank.house
                    .sql(
                            BALANCES,
                            seen.size() % 2 == 0 || seen.size() > 6
                                    ? Map.of("schema", bank.name)
                                    : Map.of("schema", bank.name, "freshness", "1h"))
                    .rows()
                    .get(0);
            if (Set.copyOf(sums).size() != 1) {
                throw new IllegalStateException("half a transaction: " + sums);
            }
            seen.add(sums.get(0));
            return seen.size() >= 20;
        });
    }

    @Test
    void killsDuringTheCopyAndUnderLoadTearNothing() {
        try (Replica bank = new Replica()) {
            bank.postgres.run(bank.name, "pgbench", "-iq", "-s", "3");
            try (Program load = bank.postgres.spawn(bank.name, "pgbench", "-n", "-c", "3", "-R", "200", "-T", "900")) {
                bank.sql("CREATE SOURCE $source FROM POSTGRES '" + bank.postgres.url(bank.name)
                        + "' WITH (warm = '1s')");
                Await.until(
                        "the copy has begun",
                        () -> !bank.system("tables", "pgbench_accounts", "state", "(copied_rows > 0 OR state = 'live')")
                                .isEmpty());
                bank.house.restart();
                bank.sql("SYNC $source");
                assertNeverTorn(bank);
                bank.house.restart();
                assertNeverTorn(bank);
                assertThat(load.isAlive())
                        .as("the application's statements work")
                        .isTrue();
            }
            bank.assertSame(CHECKSUM);
            assertThat(bank.recopies("pgbench_accounts") + bank.recopies("pgbench_branches"))
                    .isZero();
        }
    }

    @Test
    void aKillInTheMiddleOfATransactionIsUndone() {
        try (Replica replica = new Replica("""
                CREATE TABLE meter (id int PRIMARY KEY, v int, manual text); ALTER TABLE meter ALTER manual SET STORAGE EXTERNAL;
                INSERT INTO meter SELECT g, 0, repeat(md5(g::text), 300) FROM generate_series(1, 3) g""")) {
            replica.start();
            File hot = replica.house.dataDirectory().resolve("fluss/tablets").toFile();
            Map<File, Long> before = logs(hot).collect(Collectors.toMap(log -> log, File::length));
            int undone = replica.house.logs().split("undid what was written", -1).length;
            replica.write(
                    "UPDATE meter SET id = id + 10 WHERE id < 3; DELETE FROM meter WHERE id = 3; INSERT INTO meter SELECT g, 1, md5(g::text) FROM generate_series(100, 400000) g");
            // Only growth counts, since the logs of earlier tests' tables are deleted meanwhile.
            Await.until(
                    "part of it is in the hot tier",
                    () -> logs(hot).anyMatch(log -> log.length() > before.getOrDefault(log, 0L) + (1 << 20)));
            replica.house.restart();

            assertThat(replica.sql("SELECT count(*) FROM meter").number()).isIn(3L, 399_903L);
            replica.write("UPDATE meter SET v = 2 WHERE id % 1000 < 20");
            replica.assertSame("SELECT count(*), sum(v), sum(length(manual)) FROM meter");
            assertThat(replica.house.logs().split("undid what was written", -1).length)
                    .as("the kill fell inside the transaction")
                    .isGreaterThan(undone);
            assertThat(replica.recopies("meter")).isZero();
        }
    }

    private static Stream<File> logs(File place) {
        File[] entries = place.listFiles();
        return entries == null
                ? Stream.of(place).filter(file -> file.getName().endsWith(".log"))
                : Stream.of(entries).flatMap(CrashIT::logs);
    }

    @Test
    void postgresMayStopOrCrashAndNobodyHasToHelp() {
        try (Postgres postgres = Postgres.start();
                Replica replica =
                        new Replica(Shared.streamhouse(), postgres, "CREATE TABLE tick (id serial PRIMARY KEY)")) {
            replica.start();
            // Stopping fails if the stream holds up the shutdown.
            for (Runnable outage : List.<Runnable>of(postgres::stop, postgres::crash)) {
                replica.write("INSERT INTO tick SELECT FROM generate_series(1, 5000)");
                outage.run();
                Await.until(
                        "the source shows as failing",
                        () -> replica.sql("SELECT state FROM sys.sources WHERE name = '$source'")
                                .value()
                                .equals("failing"));
                assertThat(replica.sql("SELECT count(*) % 5000 FROM tick").number())
                        .isZero();
                postgres.restart();
                replica.assertSame("SELECT count(*), sum(id) FROM tick");
            }
            assertThat(replica.recopies("tick")).isZero();
        }
    }
}
