package io.streamhouse.server.access;

import static io.streamhouse.server.access.Office.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.access.Shares;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.read.Session;
import io.streamhouse.catalog.service.read.Moments;
import io.streamhouse.server.http.HttpServer;
import io.streamhouse.server.http.LoadRoutes;
import io.streamhouse.server.listen.Listening;
import io.streamhouse.server.load.MemoryTable;
import io.streamhouse.server.postgres.PostgresServer;
import io.streamhouse.sql.Answer;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.SqlService;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** No user can take everything from the others. */
@Timeout(120)
class SharesTest {
    @TempDir
    static Path directory;

    private static Office office;
    private static Principal ann;
    private static Principal bob;

    private final List<AutoCloseable> held = new ArrayList<>();

    @BeforeAll
    static void start() {
        office = new Office(directory);
        ann = office.ann;
        bob = office.user("bob");
    }

    @AfterAll
    static void stop() throws SQLException {
        office.close();
    }

    @AfterEach
    void release() throws Exception {
        for (AutoCloseable each : held) {
            each.close();
        }
        held.clear();
    }

    @Test
    void oneUserGetsHalfAndAllUsersThreeQuarters() {
        Shares shares = new Shares(4, "things", office.catalog.guard()::hasShare);
        Shares.Place first = shares.take(ann);
        shares.take(ann.in("elsewhere"));
        assertThatThrownBy(() -> shares.take(ann)).hasMessageStartingWith("ann has 2 things already");
        shares.take(bob);
        assertThatThrownBy(() -> shares.take(bob)).hasMessageStartingWith("Users have 3 things already");
        assertThat(shares.take(ADMIN)).isSameAs(Shares.Place.NONE);
        assertThat(shares.take(new Principal("ann", "default", 7))).isSameAs(Shares.Place.NONE);
        first.close();
        first.close();
        shares.take(bob);
        assertThatThrownBy(() -> shares.take(ann)).hasMessageStartingWith("Users have 3");
    }

    @Test
    void openStatementsAndSubscriptionsAreShared() throws Exception {
        for (String statement : List.of("SHOW TABLES", "SUBSCRIBE SELECT 1")) {
            for (int count = 0; count < 50; count++) {
                open(ann, statement, null);
            }
            assertThatThrownBy(() -> open(ann, statement, null)).hasMessageStartingWith("ann has 50 ");
            open(bob, statement, null);
            open(ADMIN, statement, null);
            release();
            open(ann, statement, null);
            release();
        }
    }

    @Test
    void aUsersFifthQueryWaitsWhileOthersRun() throws Exception {
        for (int count = 0; count < 4; count++) {
            open(ann, "FROM range(10000000)", null);
        }
        FutureTask<String> fifth = deep(() -> office.as(ann, "SELECT 5"));
        await(() -> office.admin("SELECT state FROM sys.queries WHERE statement = 'SELECT 5'"), "waiting");
        assertThat(office.as(bob, "SELECT 1")).isEqualTo("1");
        assertThat(fifth).isNotDone();
        release();
        assertThat(fifth.get()).isEqualTo("5");
    }

    @Test
    void aWriteThatNeedsASecondQueryRunsOnItsUsersLastWorker() {
        office.admin(
                "CREATE TABLE filled (id BIGINT PRIMARY KEY, code UUID DEFAULT uuid()); GRANT ALL ON filled TO ann");
        for (int count = 0; count < 3; count++) {
            open(ann, "FROM range(10000000)", null);
        }
        office.as(ann, "INSERT INTO filled (id) FROM range(3)");
        assertThat(office.as(ann, "SELECT count(DISTINCT code) FROM filled")).isEqualTo("3");
    }

    @Test
    void momentsAreShared() {
        Moments moments = office.catalog.moments();
        for (int count = 0; count < 500; count++) {
            String id = moments.hold(ann);
            held.add(() -> moments.release(ann, id));
        }
        assertThatThrownBy(() -> moments.hold(ann)).hasMessageStartingWith("ann has 500 ");
        moments.release(bob, moments.hold(bob));
    }

    @Test
    void queriesAreTheirUsersWhateverTheTokenAndAllAreAnAdministrators() {
        Principal again = office.signIn(office.admin("CREATE TOKEN second FOR ann"));
        Cancellation anns = open(ann, "SHOW TABLES", "same");
        Cancellation bobs = open(bob, "SHOW TABLES", "same");
        String listing = "SELECT principal FROM sys.queries WHERE id = 'same' ORDER BY 1";
        assertThat(office.as(again, listing)).isEqualTo("ann");
        assertThat(office.admin(listing)).isEqualTo("ann; bob");
        assertThat(office.failure(ann, "CANCEL QUERY 'bob/same'")).startsWith("NOT_FOUND");
        assertThat(office.failure(ADMIN, "CANCEL QUERY 'same'")).contains("Several users");
        office.as(again, "CANCEL QUERY 'same'");
        assertThat(List.of(anns.isCancelled(), bobs.isCancelled())).containsExactly(true, false);
        office.admin("CANCEL QUERY 'bob/same'; DROP TOKEN second FOR ann");
        assertThat(bobs.isCancelled()).isTrue();
        assertThat(office.failure(again, "CANCEL QUERY 'same'")).startsWith("UNAUTHENTICATED");
    }

    @Test
    void postgresConnectionsAreShared() throws Exception {
        PostgresServer server =
                PostgresServer.start(Listening.LOOPBACK, 0, 3, office.catalog, office.sql, SharesTest::principal);
        held.add(server);
        String url = "jdbc:postgresql://127.0.0.1:" + server.port() + "/default";
        held.add(DriverManager.getConnection(url, "ann", "ann"));
        assertThatThrownBy(() -> DriverManager.getConnection(url, "ann", "ann")).hasMessageContaining("ann has 1 ");
        held.add(DriverManager.getConnection(url, "bob", "bob"));
        held.add(DriverManager.getConnection(url, "admin", "admin"));
    }

    @Test
    void loadsAreShared() throws Exception {
        HttpServer http = new HttpServer(0, () -> true, SharesTest::principal);
        http.limit(office.catalog.guard()::hasShare);
        LoadRoutes.add(http, new MemoryTable(), Files.createDirectories(directory.resolve("uploads")));
        http.start();
        held.add(http);
        assertThat(beginLoad(http, "ann")).isEqualTo("HTTP/1.1 100");
        assertThat(beginLoad(http, "ann")).isEqualTo("HTTP/1.1 100");
        assertThat(beginLoad(http, "ann")).isEqualTo("HTTP/1.1 429");
        assertThat(beginLoad(http, "bob")).isEqualTo("HTTP/1.1 100");
        assertThat(beginLoad(http, "bob")).isEqualTo("HTTP/1.1 429");
        assertThat(beginLoad(http, "admin")).isEqualTo("HTTP/1.1 100");
    }

    @Test
    void statementsThatAreTooLongOrTooDeepAreRefused() throws Exception {
        office.admin("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER[])");
        String nested = "(".repeat(400_000) + "1" + ")".repeat(400_000);
        for (String statement : List.of(
                "SELECT " + "1".repeat(1 << 20),
                "SELECT " + nested,
                "SELECT 1" + "+1".repeat(100_000),
                "SELECT " + "NOT ".repeat(200_000) + "true",
                "FROM t FOR SYSTEM_TIME AS OF " + nested,
                "INSERT INTO t (id) VALUES " + nested,
                "INSERT INTO t VALUES (1, " + "[".repeat(400_000) + "]".repeat(400_000) + ")",
                "DELETE FROM t WHERE " + nested,
                "CREATE TABLE u (a INTEGER" + "[]".repeat(400_000) + ")",
                "CREATE ROW FILTER f ON t FOR ann USING " + nested,
                "EXPLAIN ".repeat(100_000) + "SELECT 1")) {
            assertThat(deep(() -> office.failure(ADMIN, statement)).get())
                    .as(statement.substring(0, 40))
                    .matches("(?s)(REQUEST_TOO_LARGE|SYNTAX_ERROR|NOT_SUPPORTED|INVALID_\\w+|QUERY_\\w+): .{1,1000}");
        }
    }

    /** Sends a load without its body, and gives the answer to whether the server will take it. */
    private String beginLoad(HttpServer http, String token) throws IOException {
        Socket socket = new Socket(Listening.LOOPBACK.address(), http.port());
        held.add(0, socket);
        socket.getOutputStream()
                .write(("POST /v1/load?table=app.t HTTP/1.1\r\nHost: any\r\nContent-Length: 9\r\n"
                                + "Expect: 100-continue\r\nAuthorization: Bearer " + token + "\r\n\r\n")
                        .getBytes(UTF_8));
        return new String(socket.getInputStream().readNBytes(12), UTF_8);
    }

    private static Optional<Principal> principal(String token) {
        return Optional.ofNullable(
                Map.of("ann", ann, "bob", bob, "admin", ADMIN).get(token));
    }

    private Cancellation open(Principal principal, String statement, String id) {
        Cancellation cancellation = new Cancellation();
        Answer answer = office.sql.execute(Session.of(principal), statement, id, cancellation, true);
        held.add(answer);
        return cancellation;
    }

    /** On a thread like the protocols' own. */
    private static FutureTask<String> deep(Callable<String> work) {
        FutureTask<String> task = new FutureTask<>(work);
        Thread thread = new Thread(null, task, "statement", SqlService.STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    private static void await(Supplier<String> value, String expected) throws InterruptedException {
        while (!value.get().equals(expected)) {
            if (Thread.interrupted()) {
                throw new InterruptedException("it never became " + expected);
            }
        }
    }
}
