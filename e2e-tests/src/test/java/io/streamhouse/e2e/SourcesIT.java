package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.Postgres;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Creating, pausing and dropping sources, and what users get wrong on the way. */
class SourcesIT {
    private static final String TABLE = "CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1)";
    private static final String SLOTS = "FROM pg_replication_slots WHERE database = current_database()";

    private static void assertRefused(Streamhouse house, String url, String code, String... words) {
        Refusal refusal = house.refusal("CREATE SOURCE wrong FROM POSTGRES '" + url + "'");
        assertThat(refusal.code()).isEqualTo(code);
        assertThat(refusal.getMessage() + " " + refusal.hint())
                .contains(words)
                .doesNotContain("\n", "hunter2", "Exception");
    }

    @Test
    void eachFaultIsNamedWithItsRemedyAndNoPasswordShows() {
        try (Replica replica = new Replica(
                TABLE,
                "CREATE ROLE app LOGIN PASSWORD 'hunter2@/#'; CREATE TABLE mine (id int PRIMARY KEY); CREATE TABLE guarded (id int PRIMARY KEY)")) {
            Streamhouse house = replica.house;
            String place = "@127.0.0.1:" + replica.postgres.port() + "/";
            String url = "postgresql://app:hunter2@/#" + place + replica.name;
            assertRefused(house, "http://app:hunter2" + place, "INVALID_REQUEST", "postgresql://");
            assertRefused(
                    house,
                    "postgresql://app:hunter2@127.0.0.1:" + Ports.freeRange(1) + "/x",
                    "SOURCE_UNREACHABLE",
                    "refused");
            assertRefused(
                    house,
                    "postgresql://app:hunter2" + place + replica.name,
                    "SOURCE_AUTHENTICATION_FAILED",
                    "user app");
            assertRefused(house, url + "x", "SOURCE_UNREACHABLE", "no database " + replica.name + "x");
            assertRefused(house, url, "SOURCE_MISCONFIGURED", "ALTER ROLE \"app\" REPLICATION");
            replica.write("ALTER ROLE app REPLICATION");
            assertRefused(house, url, "SOURCE_MISCONFIGURED", "GRANT CREATE ON DATABASE");
            replica.write("GRANT CREATE ON DATABASE " + replica.name + " TO app");
            assertRefused(house, url, "SOURCE_MISCONFIGURED", "owns none");
            assertThat(replica.inSource("SELECT count(*) " + SLOTS)).containsExactly(List.of("0"));

            replica.write(
                    "ALTER TABLE mine OWNER TO app; ALTER TABLE guarded OWNER TO app, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; GRANT SELECT ON item TO app");
            Reply tables = house.replicate(replica.name, url);
            assertThat(tables.column("state")).containsExactly("refused", "refused", "live");
            assertThat(tables.column("error").subList(0, 2).toString()).contains("BYPASSRLS", "only its owner");

            replica.write("ALTER ROLE app PASSWORD 'hunter2b'", "INSERT INTO mine VALUES (4)");
            replica.sql("ALTER SOURCE $source SET (url = 'postgresql://app:hunter2b" + place + replica.name + "')");
            replica.assertSame("SELECT * FROM mine");
            assertThat(house.logs()
                            + house.console()
                            + house.sql("SELECT * FROM sys.sources").rows()
                            + house.sql("SELECT * FROM sys.jobs").rows())
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aServerThatIsNotSetUpSaysHowToSetItUp() {
        try (Postgres postgres = Postgres.start("wal_level=replica")) {
            assertRefused(
                    Shared.streamhouse(),
                    postgres.url("postgres"),
                    "SOURCE_MISCONFIGURED",
                    "ALTER SYSTEM SET wal_level = logical");
            postgres.restart("wal_level=logical", "max_replication_slots=0");
            assertRefused(
                    Shared.streamhouse(), postgres.url("postgres"), "SOURCE_MISCONFIGURED", "max_replication_slots");
        }
    }

    @Test
    void onlyTheTablesAskedForArePublishedAndDroppingLeavesNothing() {
        try (Replica replica = new Replica(TABLE, "CREATE TABLE other (id int PRIMARY KEY)")) {
            String create =
                    "CREATE SOURCE $source FROM POSTGRES '" + replica.postgres.url(replica.name) + "' FOR TABLES ";
            assertThat(replica.refusal(create + "(itme)").hint()).contains("public.item");
            assertThat(replica.sql(create + "(public.ITEM)").column("table_name"))
                    .containsExactly("item");
            replica.assertSame("SELECT * FROM item");
            assertThat(replica.inSource("SELECT tablename FROM pg_publication_tables"))
                    .containsExactly(List.of("item"));
            assertThat(replica.refusal(create + "(item)").code()).isEqualTo("ALREADY_EXISTS");

            replica.sql("DROP SOURCE $source");
            assertThat(replica.inSource("SELECT slot_name " + SLOTS + " UNION ALL SELECT pubname FROM pg_publication"))
                    .isEmpty();
            assertThat(replica.refusal("SYNC $source").code()).isEqualTo("SOURCE_NOT_FOUND");
        }
    }

    @Test
    void anIdleSourceHoldsNoLogAndAPausedOneNoMoreThanItsCap() {
        try (Replica replica = new Replica(TABLE)) {
            replica.start("max_retained_log = '1MB'");
            String noise =
                    "CREATE TABLE IF NOT EXISTS noise (pad text); INSERT INTO noise SELECT repeat('z', 900) FROM generate_series(1, 5000)";
            replica.write(noise);
            Await.until(
                    "the slot has passed the noise",
                    () -> replica.inSource("SELECT 1 " + SLOTS
                                            + " AND pg_current_wal_lsn() - confirmed_flush_lsn < 100000")
                                    .size()
                            == 1);

            replica.sql("ALTER SOURCE $source PAUSE");
            assertThat(replica.refusal("SYNC $source").code()).isEqualTo("SOURCE_PAUSED");
            replica.write(noise, "UPDATE item SET id = 2");
            Await.until(
                    "the slot is dropped",
                    () -> replica.inSource("SELECT 1 " + SLOTS).isEmpty());
            assertThat(replica.sql("SELECT id FROM item").value()).isEqualTo("1");

            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame("SELECT * FROM item");
            assertThat(replica.recopies("item")).isOne();
        }
    }

    @Test
    void changesThatWereKeptFromTheSlotAreRecoveredByANewCopy() {
        try (Replica replica = new Replica(TABLE)) {
            replica.start();
            String handle = replica.inSource("SELECT pubname FROM pg_publication")
                    .get(0)
                    .get(0);
            String change = "UPDATE item SET id = id + 1";
            replica.write("ALTER PUBLICATION " + handle + " DROP TABLE item; " + change + "; ALTER PUBLICATION "
                    + handle + " ADD TABLE item");
            replica.assertSame("SELECT * FROM item");
            replica.write("DROP PUBLICATION " + handle, change);
            replica.assertSame("SELECT * FROM item");

            replica.sql("ALTER SOURCE $source PAUSE");
            Await.until(
                    "the slot is free",
                    () -> replica.inSource("SELECT 1 " + SLOTS + " AND active").isEmpty());
            replica.write(change, "SELECT pg_replication_slot_advance('" + handle + "', pg_current_wal_lsn())");
            replica.sql("ALTER SOURCE $source RESUME");
            replica.assertSame("SELECT * FROM item");
        }
    }
}
