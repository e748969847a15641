package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Program;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Reflexes, and the live queries that watch them. {@link SinksIT} takes them through a crash. */
class ReflexesIT {
    private final Streamhouse house = Shared.streamhouse();

    @AfterEach
    void dropSchema() {
        house.sql("DROP SCHEMA IF EXISTS fleet CASCADE");
    }

    private void awaitRows(String query, String rows) {
        Await.untilAsserted(query, () -> assertThat(house.sql(query).rows()).hasToString(rows));
    }

    @Test
    void theExampleReportsEachSilentHostOnceAndTheShellShowsIt() {
        Distribution.Outcome outcome = house.command(
                "sql",
                "-f",
                Distribution.checkout()
                        .resolve("sql/examples/missed-heartbeat.sql")
                        .toString());
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        try (Program shell = Distribution.spawn(
                Map.of(),
                List.of(
                        "sql",
                        "--data",
                        house.dataDirectory().toString(),
                        "--format",
                        "csv",
                        "-e",
                        "SUBSCRIBE SELECT host, load FROM fleet.alerts EVERY '100ms'"))) {
            Await.untilAsserted(
                    "both are reported",
                    () -> assertThat(shell.output().lines())
                            .containsExactlyInAnyOrder("_diff,host,load", "1,db-1,7.9", "1,web-1,0.2"));
            // The new host's alert shows that time has passed the other's second silence.
            house.sql(
                    "INSERT INTO fleet.beats VALUES ('db-1', 1); INSERT INTO fleet.beats VALUES ('new', 2); DELETE FROM fleet.alerts WHERE host = 'web-1'");
            Await.untilAsserted(
                    "the changes are pushed",
                    () -> assertThat(shell.output().lines().skip(3))
                            .containsExactlyInAnyOrder("-1,web-1,0.2", "1,new,2.0"));
        }
        assertThat(house.sql("SELECT host, reflex FROM fleet.alerts ORDER BY fired_at")
                        .rows())
                .hasToString("[[db-1, silent_host], [new, silent_host]]");
        Await.until(
                "the subscription has ended with its client",
                () -> house.sql("FROM sys.queries WHERE state = 'subscribed'")
                        .rows()
                        .isEmpty());
    }

    @Test
    void eachKindOfConditionFiresAsItSays() {
        house.sql("""
                CREATE SCHEMA fleet; USE fleet;
                CREATE TABLE disks (id INT PRIMARY KEY, used INT, note TEXT);
                CREATE TABLE latest (id BIGINT PRIMARY KEY, used INT, fired_at TIMESTAMP NOT NULL, team TEXT NOT NULL DEFAULT 'ops');
                INSERT INTO disks VALUES (9, 99, '0');
                CREATE FUNCTION fleet.is_full(percent INT) RETURNS BOOLEAN AS percent > 90;
                CREATE REFLEX each_row ON disks WHEN used > 90 AND note::INT = 0 THEN INSERT INTO alerts;
                CREATE REFLEX quiet ON disks PARTITION BY id WHEN used > 90 THEN INSERT INTO alerts SUPPRESS FOR '1h';
                CREATE REFLEX crossing ON disks PARTITION BY (id) WHEN is_full(used) BECOMES TRUE THEN INSERT INTO alerts;
                CREATE REFLEX lasting ON disks PARTITION BY id WHEN used > 90 FOR '2s' THEN INSERT INTO latest;
                CREATE REFLEX IF NOT EXISTS quiet ON disks WHEN false THEN INSERT INTO alerts;
                CREATE STREAM unused (n INT);
                CREATE REFLEX nothing ON unused WHEN ABSENT FOR '1s' THEN INSERT INTO alerts;
                UPSERT INTO disks VALUES (1, 91, '0'), (2, 10, '0'); UPSERT INTO disks VALUES (1, 92, 'no number');
                UPSERT INTO disks VALUES (1, 50, '0'); UPSERT INTO disks VALUES (1, 93, '0'), (2, 94, '0'); DELETE FROM disks WHERE id = 2""");
        awaitRows(
                "SELECT reflex, list(used ORDER BY used) FROM fleet.alerts GROUP BY 1 ORDER BY 1",
                "[[crossing, [91,93,94]], [each_row, [91,93,94]], [nothing, [null]], [quiet, [91,94]]]");
        awaitRows("SELECT id, used, team FROM fleet.latest WHERE used = 93", "[[1, 93, ops]]");
        awaitRows(
                "SELECT counts FROM sys.jobs WHERE object_name IN ('each_row', 'quiet') ORDER BY object_name",
                "[[{'delivered':3,'failed_rows':1,'fired':3}], [{'delivered':2,'fired':2,'suppressed':2}]]"
                        .replace('\'', '"'));
        assertThat(house.refusal("DROP TABLE fleet.alerts").code()).isEqualTo("HAS_DEPENDENTS");
        assertThat(house.refusal("DROP FUNCTION fleet.is_full").code()).isEqualTo("HAS_DEPENDENTS");
        house.sql("DROP TABLE fleet.disks CASCADE; DROP REFLEX nothing");
        awaitRows("FROM sys.jobs WHERE kind = 'reflex'", "[]");
    }

    @Test
    void whatCannotRunFailsAtCreate() {
        house.sql("""
                CREATE SCHEMA fleet; USE fleet; CREATE STREAM s (host TEXT, n INT);
                CREATE TABLE other (n TEXT); CREATE TABLE strict (id INT PRIMARY KEY, host TEXT);
                CREATE REFLEX r ON s WHEN n > 1 THEN INSERT INTO alerts""");
        try (WebhookReceiver unlisted = new WebhookReceiver()) {
            Map.ofEntries(
                            Map.entry("r ON s WHEN true THEN INSERT INTO made", "already a reflex r"),
                            Map.entry("x ON gone WHEN true THEN INSERT INTO made", "gone"),
                            Map.entry("x ON \"s$warm\" WHEN true THEN INSERT INTO made", "single tier"),
                            Map.entry("x ON s PARTITION BY hots WHEN true THEN INSERT INTO made", "no column hots"),
                            Map.entry("x ON s WHEN m > 1 THEN INSERT INTO made", "\"m\""),
                            Map.entry("x ON s WHEN ABSENT FOR 'long' THEN INSERT INTO made", "not a duration"),
                            Map.entry("x ON s WHEN true THEN DROP TABLE other", "expected INSERT INTO or WEBHOOK"),
                            Map.entry("x ON s WHEN true THEN INSERT INTO sys.jobs", "cannot be written"),
                            Map.entry("x ON alerts WHEN true THEN INSERT INTO s", "would fire itself"),
                            Map.entry("x ON s WHEN true THEN INSERT INTO other", "n is VARCHAR"),
                            Map.entry("x ON s PARTITION BY host WHEN true THEN INSERT INTO other", "no column host"),
                            Map.entry("x ON s WHEN true THEN INSERT INTO strict", "id needs a value"),
                            Map.entry(
                                    "x ON s WHEN true THEN WEBHOOK 'http://" + unlisted.address() + "/'",
                                    "not on the allow-list"))
                    .forEach((rest, words) -> assertThat(house.refusal("USE fleet; CREATE REFLEX " + rest))
                            .as(rest)
                            .hasMessageContaining(words));
            assertThat(unlisted.calls).isEmpty();
        }
        assertThat(house.refusal("FROM fleet.made").code()).isEqualTo("TABLE_NOT_FOUND");
        assertThat(house.sql("SELECT name FROM sys.objects WHERE kind = 'reflex'")
                        .column("name"))
                .containsExactly("r");
    }
}
