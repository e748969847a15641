package io.streamhouse.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.service.Catalog;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users, roles, tokens, workspaces and privileges. */
class GrantsTest {
    @TempDir
    Path directory;

    private Office office;
    private Principal ann;

    @BeforeEach
    void open() {
        office = new Office(directory);
        ann = office.ann;
        office.admin(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE unlisted (id INT); INSERT INTO t VALUES (1, 1)");
    }

    @AfterEach
    void close() throws SQLException {
        office.close();
    }

    @Test
    void aTableWithoutAGrantIsLikeNoneInEveryListing() {
        office.admin(
                "GRANT SELECT ON t TO analyst; CREATE SCHEMA unlisted_too; CREATE USER unlisted_user; ALTER TABLE unlisted CLASSIFY id AS pii");
        for (String query : List.of(
                "FROM unlisted",
                "FROM unliste",
                "DESCRIBE unlisted",
                "INSERT INTO unlisted VALUES (1)",
                "DROP TABLE unlisted",
                "FROM \"unlisted$history\"")) {
            assertThat(office.failure(ann, query)).startsWith("TABLE_NOT_FOUND").doesNotContain("mean app.unlisted");
        }
        assertThat(office.failure(ann, "SYNC unlisted_to")).doesNotContain("unlisted_too");
        assertThat(office.as(ann, "SHOW TABLES") + office.as(ann, "SYNC app"))
                .contains("app, t")
                .doesNotContain("unlisted");
        for (String name : office.catalog.reads().systemTableNames()) {
            assertThat(office.as(ann, "FROM sys." + name)).as(name).doesNotContain("unlisted");
        }
    }

    @Test
    void whatIsHiddenAnswersLikeWhatIsMissingAndIsOnRecord() {
        office.admin("GRANT SELECT ON t TO ann; CREATE SCHEMA hidden; CREATE TABLE app.hidden (id INT PRIMARY KEY)");
        String count =
                "SELECT coalesce(sum(count), 0) FROM sys.audit WHERE NOT allowed AND object IN ('hidden', 'app.hidden')";
        Stream<String> suffixed = Stream.of("$hot", "$warm", "$COLD", "$history", "$changes", "$keyed")
                .map(suffix -> "FROM \"NAME" + suffix + "\"");
        Stream<String> others = Stream.of(
                "DESCRIBE NAME",
                "FROM NAME FOR SYSTEM_TIME AS OF now()",
                "DELETE FROM NAME",
                "DROP TABLE IF EXISTS NAME",
                "GRANT SELECT ON NAME TO ann",
                "SHOW TABLES FROM NAME",
                "CREATE TABLE NAME.t (id INT)",
                "DROP SCHEMA NAME",
                "DROP SCHEMA IF EXISTS NAME CASCADE",
                "DROP SOURCE IF EXISTS NAME",
                "GRANT SELECT ON SCHEMA NAME TO ann",
                "GRANT SELECT ON SOURCE NAME TO ann",
                "SYNC NAME");
        Stream.concat(suffixed, others).forEach(statement -> {
            String missing = office.failure(ann, statement.replace("NAME", "absent"));
            String before = office.admin(count);
            assertThat(office.failure(ann, statement.replace("NAME", "hidden")))
                    .as(statement)
                    .isEqualTo(missing.replace("absent", "hidden"));
            assertThat(office.admin(count)).as(statement).isNotEqualTo(before);
        });
        assertThat(office.admin("SHOW TABLES FROM hidden")).isEmpty();
    }

    @Test
    void aRefusalForAMaskIsOnRecord() {
        office.admin(
                "GRANT SELECT ON unlisted TO ann; ALTER TABLE unlisted CLASSIFY id AS pii; CREATE MASK m ON pii FOR ann USING 0");
        assertThat(office.failure(ann, "FROM \"unlisted$keyed\"")).startsWith("PERMISSION_DENIED");
        assertThat(office.admin("SELECT action, object FROM sys.audit WHERE NOT allowed"))
                .isEqualTo("read, app.unlisted");
    }

    @Test
    void eachStatementNeedsItsOwnPrivilege() {
        Map<String, String> needs = Map.of(
                "INSERT INTO t VALUES (2, 2)", "INSERT",
                "UPDATE t SET v = 3", "UPDATE",
                "DELETE FROM t WHERE id = 2", "DELETE",
                "ALTER TABLE t ADD COLUMN IF NOT EXISTS w INT", "MANAGE");
        office.admin("GRANT SELECT ON t TO ann");
        for (String privilege : List.of("INSERT", "UPDATE", "DELETE")) {
            office.admin("GRANT " + privilege + " ON TABLE t TO analyst");
            needs.forEach((statement, needed) -> assertThat(office.failure(ann, statement))
                    .startsWith(
                            needed.equals(privilege)
                                    ? "no failure"
                                    : "PERMISSION_DENIED: ann does not have " + needed));
            assertThat(office.failure(ann, "UPSERT INTO t VALUES (1, 9)")).startsWith("PERMISSION_DENIED");
            office.admin("REVOKE ALL ON t FROM analyst");
        }
        for (String statement : List.of(
                "CREATE SCHEMA mine",
                "CREATE TABLE mine (id INT)",
                "CREATE STREAM mine",
                "DROP SCHEMA app CASCADE",
                "DROP TABLE t",
                "ALTER TIERING PAUSE",
                "CREATE USER bob",
                "GRANT administrator TO ann",
                "GRANT SELECT ON t TO public",
                "CREATE TOKEN more FOR ann",
                "CREATE WORKSPACE w")) {
            assertThat(office.failure(ann, statement)).as(statement).startsWith("PERMISSION_DENIED");
        }
    }

    @Test
    void whoeverCreatesManagesAndTakesOverNothing() {
        Principal bob = office.user("bob");
        office.admin("GRANT CREATE ON SCHEMA app TO ann");
        office.as(ann, "CREATE TABLE mine AS SELECT 5 AS id; GRANT SELECT ON mine TO bob; INSERT INTO mine VALUES (6)");
        assertThat(office.as(bob, "FROM mine")).isEqualTo("5; 6");
        assertThat(office.failure(ann, "CREATE TABLE t (id INT)")).startsWith("ALREADY_EXISTS");
        assertThat(office.failure(ann, "CREATE TABLE IF NOT EXISTS t (id INT); FROM t"))
                .doesNotStartWith("no failure");
        assertThat(office.failure(ann, "CREATE TABLE far (id INT) WITH (cold_location = '/tmp')"))
                .startsWith("PERMISSION_DENIED");
        assertThat(office.failure(ann, "ALTER TABLE mine SET (cold_location = '/tmp')"))
                .startsWith("PERMISSION_DENIED");
        assertThat(office.admin("FROM t")).isEqualTo("1, 1");
        office.as(ann, "DROP TABLE mine");
    }

    @Test
    void aRevokeThatWouldLeaveTheSameIsRefused() {
        office.admin("GRANT SELECT ON WORKSPACE default TO analyst");
        assertThat(office.failure(Office.ADMIN, "REVOKE SELECT ON t FROM analyst"))
                .contains("through SELECT on WORKSPACE default");
        String moment = office.catalog.moments().hold(ann);
        office.admin("REVOKE analyst FROM ann");
        assertThat(office.failure(ann, "SET moment = '" + moment + "'; FROM t")).startsWith("TABLE_NOT_FOUND");
    }

    @Test
    void workspacesShareNothing() {
        office.admin("CREATE WORKSPACE lab; GRANT SELECT ON WORKSPACE default TO public");
        Principal lee = office.signIn(office.admin(
                "USE WORKSPACE lab; CREATE SCHEMA app; CREATE TABLE t AS SELECT 'lab' AS v; CREATE USER lee"));
        assertThat(office.failure(lee, "FROM t")).startsWith("TABLE_NOT_FOUND");
        assertThat(office.failure(lee, "USE WORKSPACE default; FROM t"))
                .startsWith("NOT_FOUND: lee has no workspace default");
        assertThat(office.failure(ann, "USE WORKSPACE lab; FROM t")).startsWith("NOT_FOUND");
        office.admin("USE WORKSPACE lab; GRANT SELECT ON t TO analyst");
        assertThat(office.as(ann, "SET workspace = 'lab'; FROM t")).isEqualTo("lab");
        assertThat(office.failure(Office.ADMIN, "DROP WORKSPACE lab")).startsWith("HAS_DEPENDENTS");
        assertThat(
                        office.admin(
                                "USE WORKSPACE lab; DROP SCHEMA app CASCADE; USE WORKSPACE default; DROP USER lee; DROP WORKSPACE lab; FROM sys.workspaces"))
                .isEqualTo("default, true");
    }

    @Test
    void aConnectionEndsWithItsTokenWhichIsStoredNowhere() throws IOException {
        office.admin("GRANT SELECT ON t TO public");
        String row = office.admin("CREATE TOKEN laptop FOR ann WITH (expires = '1h')");
        Principal laptop = office.signIn(row);
        assertThat(office.as(laptop, "DROP TOKEN first FOR ann; SELECT name, expires_at - created_at FROM sys.tokens"))
                .isEqualTo("laptop, PT1H");
        assertThat(office.failure(ann, "FROM t")).startsWith("UNAUTHENTICATED");
        office.admin("DROP USER ann; CREATE USER ann");
        assertThat(office.failure(laptop, "FROM t")).startsWith("UNAUTHENTICATED");
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                        .doesNotContain(row.substring("laptop, ".length()));
            }
        }
    }

    @Test
    void theAuditLogHasReadsChangesAndRefusalsAfterARestart() throws SQLException {
        office.admin("GRANT SELECT ON t TO ann");
        office.as(ann, "FROM t; FROM t WHERE id = 1");
        office.failure(ann, "DELETE FROM t");
        office.failure(ann, "FROM unlisted");
        office.close();
        try (Catalog again = new Catalog(directory.resolve("catalog.db"), Clock.systemUTC())) {
            assertThat(again.reads().systemTable(Office.ADMIN, "audit").rows())
                    .extracting(row -> row[2] + " " + row[3] + " " + row[5] + " " + row[6] + " " + row[7])
                    .containsSubsequence(
                            "1 ann see app.unlisted false",
                            "1 ann delete app.t false",
                            "2 ann read app.t true",
                            "1 admin grant SELECT on app.t to ann true",
                            "1 admin write app.t true",
                            "1 admin create table app.t true",
                            "1 admin create user ann true");
        }
    }
}
