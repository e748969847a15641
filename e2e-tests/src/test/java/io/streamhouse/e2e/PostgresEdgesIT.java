package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Postgres;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What leaves little or no trace in Postgres's catalog, and the corners of its names, encodings and limits. */
class PostgresEdgesIT {
    private static void assertVerified(Replica replica, int tables) {
        replica.sql("SYNC $source");
        Reply verdicts = replica.sql("VERIFY $source");
        assertThat(verdicts.column("state"))
                .as("%s", verdicts.rows())
                .hasSize(tables)
                .containsOnly("equal");
    }

    private static void pause(Replica replica) {
        replica.sql("ALTER SOURCE $source PAUSE");
    }

    @Test
    void whatCameAndWentWhileNobodyLookedLeavesNoRowsBehind() {
        Map<String, List<String>> episodes = Map.of(
                "dropped",
                        List.of(
                                "CREATE TABLE $_p PARTITION OF $ FOR VALUES IN (1)",
                                "INSERT INTO $ VALUES (1)",
                                "DROP TABLE $_p"),
                "emptied",
                        List.of(
                                "CREATE TABLE $_p PARTITION OF $ FOR VALUES IN (1)",
                                "INSERT INTO $ VALUES (1)",
                                "TRUNCATE $_p"),
                "nested",
                        List.of(
                                "CREATE TABLE $_p PARTITION OF $ FOR VALUES IN (1) PARTITION BY HASH (id); CREATE TABLE $_q PARTITION OF $_p FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
                                "INSERT INTO $ VALUES (1)",
                                "DROP TABLE $_p"),
                "visited",
                        List.of(
                                "CREATE TABLE $_p PARTITION OF $ FOR VALUES IN (1)",
                                "INSERT INTO $ VALUES (1)",
                                "ALTER TABLE $ DETACH PARTITION $_p",
                                "DELETE FROM $_p",
                                "ALTER TABLE $ ATTACH PARTITION $_p FOR VALUES IN (1)"));
        try (Replica replica = new Replica()) {
            episodes.keySet().forEach(table -> replica.write("""
                    CREATE TABLE $ (id int PRIMARY KEY) PARTITION BY LIST (id);
                    CREATE TABLE $_0 PARTITION OF $ FOR VALUES IN (0)""".replace("$", table)));
            replica.start();
            pause(replica);
            episodes.forEach((table, steps) -> steps.forEach(step -> replica.write(step.replace("$", table))));
            replica.sql("ALTER SOURCE $source RESUME");
            assertVerified(replica, episodes.size());
        }
    }

    @Test
    void anyNameAndAnyShapeOfTableArrives() {
        String longest = "é".repeat(31);
        try (Replica replica = new Replica("""
                CREATE TABLE item (id int PRIMARY KEY); CREATE TABLE "Item" (id int PRIMARY KEY); CREATE TABLE "item$warm" (id int PRIMARY KEY);
                CREATE TABLE "%1$s" ("%1$s" int PRIMARY KEY); CREATE TABLE "../a/b\\c*?'" (" " int PRIMARY KEY, "*" int, "a\nb" int);
                CREATE SCHEMA "Sales Dept"; CREATE TABLE "Sales Dept".item (id int PRIMARY KEY);
                CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (n int, PRIMARY KEY (id)) INHERITS (parent);
                CREATE TABLE bare (); ALTER TABLE bare REPLICA IDENTITY FULL""".formatted(longest))) {
            replica.write("CREATE TABLE wide (id int PRIMARY KEY"
                    + IntStream.range(0, 600)
                            .mapToObj(each -> ", c" + each + " int DEFAULT " + each)
                            .collect(Collectors.joining())
                    + ")");
            List<String> tables = List.of(
                    "item",
                    "\"Item\"",
                    "\"item$warm\"",
                    longest,
                    "\"../a/b\\c*?'\"",
                    "\"Sales Dept\".item",
                    "parent",
                    "child",
                    "wide");
            tables.forEach(table -> replica.write("INSERT INTO " + table + " VALUES (" + tables.indexOf(table) + ")"));
            replica.start();
            tables.forEach(
                    table -> replica.write("INSERT INTO " + table + " VALUES (" + (100 + tables.indexOf(table)) + ")"));
            replica.write("INSERT INTO bare DEFAULT VALUES");
            for (String table : tables.subList(0, 5)) {
                replica.assertSame("SELECT * FROM " + table + " ORDER BY 1");
            }
            assertThat(replica.refusal("SELECT * FROM bare").getMessage()).contains("no column");
            replica.write(
                    "DROP TABLE bare; UPDATE parent SET id = id + 1000; ALTER SCHEMA \"Sales Dept\" RENAME TO sales; ALTER TABLE \"Item\" SET SCHEMA sales");
            assertVerified(replica, tables.size());
            assertThat(replica.sql("SELECT sum(id) FROM $source_sales.\"Item\"").number())
                    .isEqualTo(102);
        }
    }

    @Test
    void textArrivesFromADatabaseInAnotherEncoding() {
        Postgres postgres = Shared.postgres();
        postgres.execute("postgres", "CREATE DATABASE legacy ENCODING 'WIN1252' TEMPLATE template0");
        postgres.execute(
                "legacy", "CREATE TABLE \"café\" (\"prix€\" text PRIMARY KEY); INSERT INTO \"café\" VALUES ('œuf')");
        Streamhouse house = Shared.streamhouse();
        house.replicate("legacy", postgres.url("legacy"));
        postgres.execute("legacy", "INSERT INTO \"café\" VALUES ('5 €')");
        assertThat(house.sql("SYNC legacy; SELECT * FROM legacy.\"café\" ORDER BY 1")
                        .column("prix€"))
                .containsExactly("5 €", "œuf");
        house.sql("DROP SOURCE legacy");
    }

    @Test
    void preparedTransactionsCountWhenTheyCommitAndASlotThatPostgresGaveUpIsMended() {
        try (Postgres postgres = Postgres.start(
                        "max_prepared_transactions=2", "max_slot_wal_keep_size=16MB", "min_wal_size=32MB");
                Replica replica =
                        new Replica(Shared.streamhouse(), postgres, "CREATE TABLE item (id int PRIMARY KEY)")) {
            replica.start();
            replica.write(
                    "BEGIN; INSERT INTO item VALUES (1); PREPARE TRANSACTION 'kept'",
                    "BEGIN; INSERT INTO item VALUES (2); PREPARE TRANSACTION 'undone'",
                    "INSERT INTO item VALUES (3)");
            replica.assertSame("SELECT * FROM item");
            replica.write("COMMIT PREPARED 'kept'", "ROLLBACK PREPARED 'undone'");
            replica.assertSame("SELECT * FROM item ORDER BY 1");
            assertThat(replica.recopies("item")).isZero();

            pause(replica);
            Await.until("Postgres has given the slot up", () -> {
                replica.write("UPDATE item SET id = id + 10", "SELECT pg_switch_wal()", "CHECKPOINT");
                return replica.inSource("SELECT wal_status FROM pg_replication_slots")
                        .equals(List.of(List.of("lost")));
            });
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame("SELECT * FROM item ORDER BY 1");
            assertThat(replica.recopies("item")).isOne();
        }
    }
}
