package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everyday changes of a Postgres table's columns and name need no new copy, on any tier. */
class SchemaChangesIT {
    private static final String TANK = """
            CREATE TABLE tank (id int PRIMARY KEY, vol int, price numeric(6,2), note varchar(3));
            INSERT INTO tank VALUES (1, 300, 1.25, 'x'), (2, 400, NULL, 'y');""";
    private static final String ALL = "SELECT * FROM tank ORDER BY 1";

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void columnsChangeInPlace(String lake) {
        try (Replica replica = new Replica(TANK)) {
            replica.start("lake = '" + lake + "'");
            replica.sql("SYNC $source TO COLD");
            List<List<String>> first = replica.inSource(ALL);
            for (String change : List.of(
                    "ALTER TABLE tank RENAME vol TO litres; ALTER TABLE tank RENAME id TO vol",
                    "ALTER TABLE tank ALTER price TYPE numeric(20,2), ALTER note TYPE text; INSERT INTO tank VALUES (3, 1, 123456789012345.67, 'longer')",
                    "ALTER TABLE tank DROP note, ADD note text",
                    "ALTER TABLE tank ADD class text DEFAULT 'a \"b\", {c}', ADD since date DEFAULT '2020-02-29'; ALTER TABLE tank ALTER class SET DEFAULT 'later'; INSERT INTO tank (vol) VALUES (4); UPDATE tank SET class = NULL WHERE vol = 2",
                    "ALTER TABLE tank ADD cents bigint; UPDATE tank SET cents = price * 100; ALTER TABLE tank DROP price")) {
                replica.write(change);
                replica.assertSame(ALL);
                replica.assertSame("SELECT * FROM tank WHERE vol = 1");
            }
            assertThat(replica.at("cold", ALL).rows()).isEqualTo(first);
            replica.sql("SYNC $source TO COLD");
            assertThat(replica.at("cold", ALL).rows()).isEqualTo(replica.inSource(ALL));
            assertThat(replica.sql("VERIFY $source").column("differing_rows")).containsExactly("0");
            assertThat(replica.recopies("tank")).isZero();
        }
    }

    @Test
    void theLogMayBeSeveralChangesBehindTheCatalog() {
        try (Replica replica = new Replica(TANK, """
                CREATE TABLE trip (id int PRIMARY KEY) PARTITION BY HASH (id);
                CREATE TABLE trip_0 PARTITION OF trip FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                CREATE TABLE trip_1 PARTITION OF trip FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                INSERT INTO trip SELECT generate_series(1, 4);
                CREATE TABLE twice (id int PRIMARY KEY, n int); INSERT INTO twice VALUES (1, 1);
                CREATE TABLE spare (id int PRIMARY KEY); INSERT INTO spare VALUES (1)""")) {
            replica.start();
            replica.sql("SYNC $source TO WARM; ALTER TIERING PAUSE; ALTER SOURCE $source PAUSE");
            replica.write(
                    "UPDATE tank SET vol = 1",
                    "ALTER TABLE tank ADD a int DEFAULT 7; INSERT INTO tank (id, a) VALUES (3, NULL)",
                    "ALTER TABLE tank RENAME a TO b; UPDATE tank SET b = b + 1 WHERE id = 1",
                    "ALTER TABLE tank ADD a int[] DEFAULT '{1,NULL}'",
                    "ALTER TABLE trip ADD km int DEFAULT 5; INSERT INTO trip VALUES (5, 6)",
                    "ALTER TABLE twice DROP n, ADD n int; INSERT INTO twice VALUES (2, 2)",
                    "ALTER TABLE spare RENAME TO kept; CREATE TABLE spare (id int PRIMARY KEY); INSERT INTO kept VALUES (2); INSERT INTO spare VALUES (3)");
            String query = "SELECT id, vol, b, a[1], a[2] FROM tank ORDER BY 1";
            replica.sql("ALTER SOURCE $source RESUME; SYNC $source");
            assertThat(replica.sql(query).rows()).isEqualTo(replica.inSource(query));

            replica.sql("ALTER SOURCE $source PAUSE");
            replica.write("UPDATE tank SET b = 0 WHERE id = 2");
            replica.sql("ALTER SOURCE $source RESUME; ALTER TIERING RESUME");
            replica.assertSame(query);
            for (String table : List.of("trip", "twice", "kept", "spare")) {
                replica.assertSame("SELECT * FROM " + table + " ORDER BY 1");
            }
            assertThat(Stream.of("tank", "trip", "kept", "twice").map(replica::recopies))
                    .containsExactly(0L, 0L, 0L, 1L);
        }
    }

    @Test
    void aRenamedTableKeepsItsLakeTable() {
        try (Replica replica = new Replica(TANK, "CREATE TABLE vat (id int PRIMARY KEY); INSERT INTO vat VALUES (9)")) {
            replica.start();
            replica.sql("SYNC $source TO WARM");
            List<String> location = replica.system("tables", "tank", "warm_location");
            replica.write(
                    "ALTER TABLE tank RENAME TO was; ALTER TABLE vat RENAME TO tank; ALTER TABLE was RENAME TO vat; INSERT INTO tank VALUES (10)");
            replica.assertSame(ALL);
            replica.assertSame("SELECT * FROM vat ORDER BY 1");
            assertThat(replica.system("tables", "vat", "warm_location")).isEqualTo(location);
            assertThat(replica.recopies("tank") + replica.recopies("vat")).isZero();
        }
    }

    @Test
    void queriesSeeWholeTransactionsWhileColumnsAreAdded() {
        try (Replica replica = new Replica(
                "CREATE TABLE account (id int PRIMARY KEY, balance int); INSERT INTO account SELECT g, 100 FROM generate_series(1, 10) g")) {
            replica.start("warm = '100ms'");
            CompletableFuture<Void> migration = CompletableFuture.runAsync(() -> {
                for (int round = 0; round < 20; round++) {
                    replica.write("""
                            UPDATE account SET balance = balance - 1 WHERE id = 1;
                            ALTER TABLE account ADD extra%1$d int DEFAULT %1$d;
                            UPDATE account SET balance = balance + 1 WHERE id = 2 + %1$d %% 9""".formatted(round), "SELECT pg_sleep(0.05)");
                }
            });
            do {
                assertThat(replica.sql("SELECT sum(balance) FROM account").number())
                        .isEqualTo(1000);
            } while (!migration.isDone());
            migration.join();
            replica.assertSame("SELECT * FROM account ORDER BY 1");
            assertThat(replica.recopies("account")).isZero();
        }
    }
}
