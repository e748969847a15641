package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Program;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** VERIFY finds what differs and nothing else, and RESYNC TABLE mends it. */
class VerifyIT {
    /** The statements in a transaction whose changes never reach the slot. */
    private static String unlogged(Replica replica, String statements) {
        String alter = "ALTER PUBLICATION "
                + replica.inSource("SELECT pubname FROM pg_publication").get(0).get(0);
        return alter + " SET (publish = ''); " + statements + "; " + alter
                + " SET (publish = 'insert, update, delete, truncate')";
    }

    @Test
    void plantedDifferencesAreNamedAndOneTableIsMendedWhileTheOthersFlow() throws SQLException {
        try (Replica replica = new Replica("""
                CREATE TABLE item (site text, id int, price numeric(9,2), seen timestamptz, tags text[], PRIMARY KEY (site, id));
                INSERT INTO item SELECT 'n', g, g, '2031-05-06', '{a,NULL}' FROM generate_series(1, 500) g;
                CREATE TABLE swipe (door text); ALTER TABLE swipe REPLICA IDENTITY FULL; INSERT INTO swipe VALUES ('a'), ('a'), (NULL);
                CREATE TABLE tick (id serial PRIMARY KEY); CREATE TABLE unkeyed (n int)""")) {
            replica.start();
            replica.sql("SYNC $source TO WARM");
            assertThat(replica.sql("VERIFY $source").column("state"))
                    .containsExactly("equal", "equal", "equal", "refused");

            replica.write(unlogged(replica, """
                    UPDATE item SET price = price + 0.01 WHERE id = 1; UPDATE item SET seen = seen + '1 us' WHERE id = 2;
                    UPDATE item SET tags = '{a,"NULL"}' WHERE id = 3; UPDATE item SET id = 900 WHERE id = 4;
                    INSERT INTO swipe VALUES ('a')"""));
            Reply found = replica.sql("VERIFY $source");
            assertThat(found.column("source_rows")).containsExactly("500", "4", "0", null);
            assertThat(found.column("replica_rows")).containsExactly("500", "3", "0", null);
            assertThat(found.column("differing_rows")).containsExactly("5", "1", "0", null);
            assertThat(found.column("differing_keys").get(0))
                    .contains(
                            "changed: site = 'n', id = 1",
                            "changed: site = 'n', id = 2",
                            "changed: site = 'n', id = 3",
                            "extra: site = 'n', id = 4",
                            "missing: site = 'n', id = 900");
            assertThat(found.column("differing_keys").get(1)).contains("missing: door = 'a'");
            assertThat(found.column("error").get(3)).contains("REPLICA IDENTITY FULL");

            // An open writer holds the new copy up for as long as the test likes.
            try (Connection open = replica.postgres.connect(replica.name);
                    Statement statement = open.createStatement()) {
                open.setAutoCommit(false);
                statement.execute("UPDATE item SET price = 0 WHERE id = 9");
                CompletableFuture<Reply> resync = CompletableFuture.supplyAsync(() -> replica.sql("RESYNC TABLE item"));
                Await.until(
                        "the copy has begun",
                        () -> replica.system("tables", "item", "state").equals(List.of("copying")));
                replica.write("INSERT INTO tick DEFAULT VALUES");
                Reply meanwhile = replica.sql("VERIFY $source");
                assertThat(meanwhile.column("state")).containsExactly("copying", "differs", "equal", "refused");
                assertThat(meanwhile.column("replica_rows").get(2)).isEqualTo("1");
                open.commit();
                assertThat(resync.join().column("state")).containsExactly("live");
            }
            assertThat(replica.sql("VERIFY TABLE item").column("state")).containsExactly("equal");

            replica.sql("ALTER SOURCE $source PAUSE");
            assertThat(replica.refusal("VERIFY $source").code()).isEqualTo("SOURCE_PAUSED");
            assertThat(replica.refusal("VERIFY nothing").code()).isEqualTo("SOURCE_NOT_FOUND");
        }
    }

    @Test
    void writesThatGoOnMeanwhileAreNoDifference() {
        try (Replica bank = new Replica()) {
            // More than one chunk, in partitions, and more than fits in the sort's memory.
            bank.postgres.run(bank.name, "pgbench", "-iq", "-s", "2", "--partitions=2");
            bank.write("ALTER TABLE pgbench_history REPLICA IDENTITY FULL");
            bank.start("warm = '1s'");
            try (Program load = bank.postgres.spawn(bank.name, "pgbench", "-n", "-c", "3", "-R", "150", "-T", "900")) {
                Await.until(
                        "the load runs",
                        () -> bank.sql("SELECT count(*) FROM pgbench_history").number() > 0);
                Reply all = bank.sql("VERIFY $source");
                assertThat(all.column("differing_rows")).as("%s", all.rows()).containsExactly("0", "0", "0", "0");
                assertThat(all.column("source_rows")).startsWith("200000", "2").isEqualTo(all.column("replica_rows"));
                for (int round = 0; round < 10; round++) {
                    assertThat(bank.sql("VERIFY TABLE pgbench_branches").column("state"))
                            .containsExactly("equal");
                }
                assertThat(load.isAlive()).isTrue();
            }
        }
    }
}
