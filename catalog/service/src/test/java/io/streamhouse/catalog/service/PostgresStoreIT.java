package io.streamhouse.catalog.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.service.lease.Candidate;
import io.streamhouse.catalog.service.lease.Lease;
import io.streamhouse.catalog.service.lease.SharedDatabase;
import io.streamhouse.catalog.service.store.Image;
import io.streamhouse.catalog.table.Table;
import io.streamhouse.sandbox.Postgres;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PostgresStoreIT extends StoreContract {
    private static final String DATABASE = "catalog";
    private static final Duration TERM = Duration.ofSeconds(1);
    private static Postgres postgres;

    /** What happens in place of a commit. */
    private interface Mishap {
        void befall(Connection real) throws Exception;
    }

    /** A server, whose way to the database can be cut. */
    private static final class Server {
        final AtomicReference<Mishap> nextCommit = new AtomicReference<>();
        final Lease lease = new Lease(
                new SharedDatabase(DATABASE, patience -> connect()), new Candidate("server", hashCode(), TERM));
        volatile boolean cutOff;

        private Connection connect() throws SQLException {
            requireWay();
            Connection real = postgres.connect(DATABASE);
            return (Connection) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Connection.class}, (proxy, method, arguments) -> {
                        // Like a network that is down, it does not even pass on the end of a connection.
                        requireWay();
                        Mishap mishap = method.getName().equals("commit") ? nextCommit.getAndSet(null) : null;
                        if (mishap != null) {
                            mishap.befall(real);
                            throw new SQLException("the connection broke", "08006");
                        }
                        try {
                            return method.invoke(real, arguments);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
        }

        private void requireWay() throws SQLException {
            if (cutOff) {
                throw new SQLException("there is no way to the database", "08001");
            }
        }
    }

    private final List<Server> servers = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @BeforeAll
    static void start() {
        postgres = Postgres.start();
        postgres.createDatabase(DATABASE);
    }

    @AfterAll
    static void stop() {
        postgres.close();
    }

    @AfterEach
    void empty() {
        servers.forEach(server -> server.lease.close());
        threads.shutdownNow();
        postgres.execute(
                DATABASE,
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'catalog' AND pid <> pg_backend_pid()",
                "DROP SCHEMA IF EXISTS streamhouse CASCADE");
    }

    private Server join(String key) {
        Server server = new Server();
        servers.add(server);
        try {
            server.lease.join(List.of(new Lease.Agreement("key", key, "Another key", "Use the same.")));
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return server;
    }

    private Catalog lead(Server server, Clock clock) {
        server.lease.contend().orTimeout(1, TimeUnit.MINUTES).join();
        return new Catalog(server.lease, folder.resolve("secret.key"), clock);
    }

    @Override
    Catalog open(Clock clock) {
        servers.forEach(server -> server.lease.close());
        return lead(join("same"), clock);
    }

    @Override
    void run(String script) {
        postgres.execute(DATABASE, "CREATE SCHEMA IF NOT EXISTS streamhouse; SET search_path = streamhouse", script);
    }

    @Override
    void refuseCuts(boolean refuse) {
        run(
                refuse
                        ? "ALTER TABLE cuts ADD CONSTRAINT refuse CHECK (false) NOT VALID"
                        : "ALTER TABLE cuts DROP CONSTRAINT refuse");
    }

    private long commits() {
        return Long.parseLong(postgres.query(DATABASE, "SELECT commits FROM streamhouse.fence")
                .get(0)
                .get(0));
    }

    @Test
    void aCommitWhoseAnswerIsLostCountsOnceWhetherOrNotItWasMade() throws Exception {
        List<Object> stored;
        try (Fixture shop = fixture()) {
            Table orders = shop.live("orders");
            long offset = 0;
            for (Mishap mishap : List.<Mishap>of(Connection::commit, Connection::close)) {
                long before = commits();
                servers.get(0).nextCommit.set(mishap);
                assertThat(shop.cut(Map.of(orders, ++offset)).of(orders.id()).offset())
                        .isEqualTo(offset);
                assertThat(servers.get(0).nextCommit).hasValue(null);
                assertThat(commits()).isEqualTo(before + 1);
            }
            stored = contents(shop.catalog.store().image());
        }
        try (Catalog again = open(Clock.systemUTC())) {
            assertThat(contents(again.store().image())).isEqualTo(stored);
        }
    }

    @Test
    void workWaitsThroughAnOutageAndNothingIsLost() throws Exception {
        try (Fixture shop = fixture()) {
            Table orders = shop.live("orders");
            Server server = servers.get(0);
            // The transaction stays open in the database, with its locks.
            server.nextCommit.set(real -> server.cutOff = true);
            Future<Cut> cut = threads.submit(() -> shop.cut(Map.of(orders, 3L)));
            await(() -> server.cutOff && !server.lease.isHeld());
            Future<Image> read = threads.submit(shop.catalog.store()::image);
            shop.catalog.audit().record(Fixture.ADMIN, "during", "the outage");
            assertThat(List.of(cut, read)).noneMatch(Future::isDone);
            server.cutOff = false;
            assertThat(cut.get().of(orders.id()).offset()).isEqualTo(3);
            assertThat(read.get().tables()).containsKey(orders.id());
            assertThat(shop.rows("audit", "action")).containsOnlyOnce(List.of("during"));
        }
    }

    @Test
    void aLeaderThatIsCutOffInACommitIsReplacedAndCanThenNeitherWriteNorRead() throws Exception {
        try (Fixture shop = fixture()) {
            Table orders = shop.live("orders");
            Server old = servers.get(0);
            old.nextCommit.set(real -> old.cutOff = true);
            Future<Cut> cut = threads.submit(() -> shop.cut(Map.of(orders, 3L)));
            try (Catalog next = lead(join("same"), Clock.systemUTC())) {
                assertThat(old.lease.isHeld()).isFalse();
                assertThat(next.store()
                                .image()
                                .cut(shop.sourceId)
                                .cut()
                                .of(orders.id())
                                .offset())
                        .isZero();
                long before = commits();
                old.cutOff = false;
                assertThatThrownBy(cut::get)
                        .cause()
                        .isInstanceOfSatisfying(
                                StreamhouseException.class,
                                failure -> assertThat(failure.code()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN));
                Fixture.assertFails(ErrorCode.UNAVAILABLE, "no longer leads", shop.catalog.store()::image);
                assertThat(commits()).isEqualTo(before);
            }
        }
    }

    @Test
    void theFenceRefusesALeaderThatStillBelievesInItsLease() throws Exception {
        try (Fixture shop = fixture()) {
            run("UPDATE fence SET epoch = epoch + 1");
            Fixture.assertFails(ErrorCode.UNAVAILABLE, "taken over", () -> shop.copying("orders"));
            assertThat(postgres.query(DATABASE, "SELECT id FROM streamhouse.tables"))
                    .isEmpty();
            assertThat(servers.get(0).lease.lost()).isDone();
        }
    }

    @Test
    void aDatabaseThatHasLostCommitsEndsTheLead() throws Exception {
        try (Fixture shop = fixture()) {
            servers.get(0).nextCommit.set(real -> {
                real.close();
                run("UPDATE fence SET commits = commits - 1");
            });
            Fixture.assertFails(ErrorCode.OUTCOME_UNKNOWN, "confirmed", () -> shop.copying("orders"));
            assertThat(servers.get(0).lease.lost().join()).contains("had confirmed");
        }
    }

    @Test
    void aServerThatDoesNotFitIsRefusedBeforeItCanLead() {
        join("same");
        Fixture.assertFails(ErrorCode.INVALID_OPTION, "Another key", () -> join("other"));
        run("UPDATE lease SET format = 99");
        Fixture.assertFails(ErrorCode.FORMAT_TOO_NEW, "99", () -> join("same"));
        Lease nowhere = new Lease(
                new SharedDatabase("none", patience -> postgres.connect("none")), new Candidate("server", 1, TERM));
        Fixture.assertFails(ErrorCode.INVALID_OPTION, "does not exist", () -> nowhere.join(List.of()));
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        for (long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
                !condition.getAsBoolean();
                Thread.sleep(10)) {
            assertThat(deadline - System.nanoTime()).isPositive();
        }
    }
}
