package io.streamhouse.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.feed.FeedBatch;
import io.streamhouse.catalog.feed.FeedPosition;
import io.streamhouse.catalog.feed.FeedRequest;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.read.TableReference;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.Table;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a policy hides stays hidden from a user who tries to get at it. */
class PoliciesTest {
    @TempDir
    Path directory;

    private Office office;
    private Principal ann;

    @BeforeEach
    void open() {
        office = new Office(directory);
        ann = office.ann;
        office.admin("""
                CREATE TABLE customer (id INT PRIMARY KEY, store INT, name TEXT, email TEXT);
                INSERT INTO customer VALUES (1, 1, 'UTC', 'one@example.com'), (2, 2, 'Hidden', 'two@example.com');
                GRANT SELECT ON customer TO analyst;
                CREATE ROW FILTER own ON customer FOR analyst USING (store = 1);
                ALTER TABLE customer CLASSIFY email AS pii;
                CREATE MASK stars ON pii FOR analyst USING '***'""");
    }

    @AfterEach
    void close() throws SQLException {
        office.close();
    }

    @Test
    void theUsersConditionsNeverMeetAHiddenRowOrValue() {
        office.admin(
                "DROP ROW FILTER own ON customer; CREATE ROW FILTER own ON customer FOR analyst USING (md5(md5(store::TEXT)) = md5(md5('1')))");
        for (String table : List.of("customer", "\"customer$history\"", "\"customer$changes\"")) {
            for (String condition : List.of(
                    "CASE WHEN name = 'Hidden' THEN error(name) ELSE true END",
                    "timezone(name, TIMESTAMP '2020-01-01') IS NOT NULL",
                    "CASE WHEN email LIKE '%@%' THEN error(email) ELSE true END")) {
                assertThat(office.as(ann, "SELECT id FROM " + table + " WHERE " + condition))
                        .isEqualTo("1");
            }
        }
        assertThat(office.failure(ann, "FROM customer WHERE name::INT = 1"))
                .contains("UTC")
                .doesNotContain("Hidden");
    }

    /** Otherwise whether a long result ends well would tell something of a hidden row. */
    @Test
    void norDoTheyOnceRowsHaveBeenSent() {
        office.admin(
                "INSERT INTO customer SELECT range, 1, 'UTC', '' FROM range(3, 30000); INSERT INTO customer VALUES (30000, 2, 'Hidden', '');"
                        + " DROP ROW FILTER own ON customer; CREATE ROW FILTER own ON customer FOR analyst USING (md5(md5(store::TEXT)) = md5(md5('1')))");
        assertThat(office.as(
                                ann,
                                "SELECT repeat(name, 50) FROM customer WHERE timezone(name, TIMESTAMP '2020-01-01') IS NOT NULL")
                        .split(";"))
                .hasSize(29_998);
    }

    @Test
    void aComparisonThatCastsItsColumnIsKeptFromThemToo() {
        office.admin(
                "DELETE FROM customer; INSERT INTO customer SELECT range, 1, '7', repeat('x', 100) FROM range(60000); INSERT INTO customer VALUES (60000, 2, 'Hidden', ''); DROP MASK stars;"
                        + " DROP ROW FILTER own ON customer; CREATE ROW FILTER own ON customer FOR analyst USING (md5(md5(store::TEXT)) = md5(md5('1')))");
        for (String condition : List.of("name = 7", "name IN ('7', 8)", "NOT name <> 7", "id >= 0 AND name = '7'")) {
            assertThat(office.as(ann, "SELECT email FROM customer WHERE " + condition)
                            .split(";"))
                    .as(condition)
                    .hasSize(60_000);
        }
    }

    @Test
    void aFilterOrMaskThatFailsHidesAndQuotesNothing() {
        office.admin(
                "UPDATE customer SET name = '7' WHERE id = 1; DROP ROW FILTER own ON customer; DROP MASK stars;"
                        + " CREATE ROW FILTER own ON customer FOR ann USING (name::INT = 7); CREATE MASK m ON pii FOR public USING value::DATE");
        assertThat(office.as(ann, "SELECT id, email FROM customer")).isEqualTo("1, null");
        assertThat(office.as(ann, "SELECT id, email FROM \"customer$history\"")).isEqualTo("1, null");
    }

    @Test
    void explainAndTheSystemTablesCountNothing() {
        assertThat(office.as(ann, "EXPLAIN FROM customer WHERE id = 2"))
                .endsWith("policy: 1 row filter, 1 masked column")
                .doesNotContain("lookup", "offset");
        assertThat(office.as(ann, "EXPLAIN FROM \"customer$history\"")).doesNotContain("offset");
        assertThat(office.as(ann, "SELECT state, data_files, warm_location FROM sys.tables"))
                .isEqualTo("live, null, null");
        assertThat(office.as(ann, "SELECT name, expression FROM sys.policies")).isEqualTo("own, null; stars, null");
    }

    @Test
    void aMaskedKeyFindsNoRow() {
        office.admin(
                "DROP ROW FILTER own ON customer; ALTER TABLE customer CLASSIFY id AS number; CREATE MASK ones ON number FOR ann USING 1");
        assertThat(office.as(ann, "SELECT count(*) FROM customer WHERE id = 1")).isEqualTo("2");
        assertThat(office.as(ann, "SELECT count(*) FROM \"customer$history\" WHERE id = 1"))
                .isEqualTo("2");
        assertThat(office.failure(ann, "FROM \"customer$changes\"")).startsWith("PERMISSION_DENIED");
    }

    @Test
    void filtersAllHoldAndTwoMasksGiveNull() {
        office.admin(
                "INSERT INTO customer VALUES (3, 1, 'x', 'y'); CREATE ROW FILTER later ON customer FOR public USING (id > 1);"
                        + " CREATE MASK first ON pii FOR ann USING left(value, 1)");
        assertThat(office.as(ann, "SELECT id, email FROM customer")).isEqualTo("3, null");
    }

    @Test
    void theyFollowRenamesAndAFilterWithoutItsColumnRefuses() {
        office.admin(
                "ALTER TABLE customer RENAME store TO shop; ALTER TABLE customer RENAME email TO store; ALTER TABLE customer RENAME TO client");
        assertThat(office.as(ann, "FROM client")).isEqualTo("1, 1, UTC, ***");
        office.admin("ALTER TABLE client DROP COLUMN shop");
        assertThat(office.failure(ann, "FROM client"))
                .startsWith("PERMISSION_DENIED: The row filter own needs the column shop");
        office.admin("DROP TABLE client; CREATE TABLE client (id INT)");
        assertThat(office.admin("SELECT name FROM sys.policies UNION ALL SELECT object FROM sys.grants"))
                .isEqualTo("stars");
    }

    @Test
    void aHiddenVersionEndsTheOneBeforeItByEventTime() {
        office.admin("""
                CREATE TABLE price (id INT PRIMARY KEY, since DATE, store INT) WITH (event_time = 'since');
                UPSERT INTO price VALUES (1, '2020-01-01', 1), (1, '2020-02-01', 2), (1, '2020-03-01', 1);
                GRANT SELECT ON price TO ann; CREATE ROW FILTER own ON price FOR ann USING (store = 1)""");
        assertThat(office.as(
                        ann,
                        "SELECT p.since FROM (SELECT 1 AS id, make_date(2020, range, 15) AS day FROM range(1, 4)) d"
                                + " LEFT JOIN price FOR SYSTEM_TIME AS OF d.day p ON p.id = d.id ORDER BY d.day"))
                .isEqualTo("2020-01-01; null; 2020-03-01");
        office.admin("ALTER TABLE price CLASSIFY since AS pii");
        assertThat(office.failure(ann, "FROM \"price$history\"")).startsWith("PERMISSION_DENIED");
    }

    @Test
    void aUserWithAPolicyCannotChangeOrGrantTheTableButMayAppendToAStream() {
        office.admin(
                "CREATE STREAM notes (email TEXT); ALTER STREAM notes CLASSIFY email AS pii; GRANT ALL ON SCHEMA app TO ann; CREATE USER bob");
        for (String statement : List.of(
                "UPDATE customer SET name = 'x'",
                "INSERT INTO customer (id) VALUES (2)",
                "DELETE FROM customer",
                "ALTER TABLE customer DROP COLUMN store",
                "TRUNCATE customer",
                "GRANT SELECT ON customer TO bob",
                "GRANT SELECT ON SCHEMA app TO bob",
                "DROP MASK stars",
                "ALTER TABLE customer DECLASSIFY email",
                "ERASE FROM customer WHERE true")) {
            assertThat(office.failure(ann, statement)).as(statement).startsWith("PERMISSION_DENIED");
        }
        assertThat(
                        office.as(
                                ann,
                                "INSERT INTO notes VALUES ('a@b'); CREATE TABLE copy AS FROM notes UNION ALL SELECT email FROM customer"))
                .isEqualTo("2");
        assertThat(office.admin("FROM copy")).isEqualTo("***; ***");
    }

    @Test
    void aReaderOfChangesLosesItsPlaceWhenItsPolicyChanges() {
        Table table = office.catalog.reads().table(Session.of(ann), new TableReference("app", "customer"));
        List<Column> names = List.of(table.generation().schema().columns().get(2));
        FeedBatch first = office.feeds.of(ann).read(new FeedRequest(table.name(), names, FeedPosition.snapshot(), 0));
        assertThat(first.changes()).extracting(change -> List.of(change.row())).containsExactly(List.of("UTC"));
        office.admin("CREATE ROLE other; GRANT other TO ann");
        FeedRequest next = new FeedRequest(table.name(), names, first.position(), 0);
        assertThat(office.feeds.of(ann).read(next).caughtUp()).isTrue();
        office.admin("DROP ROW FILTER own ON customer");
        assertThatThrownBy(() -> office.feeds.of(ann).read(next)).hasMessageContaining("have changed for this reader");
        assertThatThrownBy(() ->
                        office.catalog.reads().plan(Session.of(ann), List.of(new TableReference("app", "customer"))))
                .hasMessageContaining("as they are stored");
    }

    @Test
    void anExpressionThatCannotBeAPolicyIsRefused() {
        Map.of(
                        "nothing = 1", "COLUMN_NOT_FOUND",
                        "name", "INVALID_REQUEST",
                        "id IN (SELECT 1)", "NOT_SUPPORTED",
                        "now() > '2020-01-01'", "NOT_SUPPORTED",
                        "current_setting('threads') = 1", "NOT_SUPPORTED",
                        "random() < 0.5", "QUERY_FAILED",
                        "count(*) > 0", "QUERY_FAILED",
                        "true) OR (true", "SYNTAX_ERROR")
                .forEach((condition, code) -> assertThat(office.failure(
                                Office.ADMIN, "CREATE ROW FILTER bad ON customer FOR ann USING " + condition))
                        .as(condition)
                        .startsWith(code));
        assertThat(office.failure(Office.ADMIN, "CREATE MASK bad ON pii FOR ann USING name"))
                .startsWith("COLUMN_NOT_FOUND");
        assertThat(office.failure(Office.ADMIN, "CREATE MASK bad ON pii FOR admin USING 1"))
                .contains("No policy holds for an administrator");
        assertThat(office.failure(Office.ADMIN, "DROP ROLE analyst")).startsWith("HAS_DEPENDENTS");
    }
}
