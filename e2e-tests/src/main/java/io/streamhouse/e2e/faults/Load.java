package io.streamhouse.e2e.faults;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Refusal;
import io.streamhouse.e2e.Reply;
import io.streamhouse.e2e.SqlClient;
import io.streamhouse.e2e.faults.Progress.Part;
import io.streamhouse.sandbox.Postgres;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The objects under test, and the threads that write to them and check them, through every server. */
final class Load implements AutoCloseable {
    private static final Duration COMMIT_PAUSE = Duration.ofMillis(50);
    private static final Duration CLIENT_PAUSE = Duration.ofMillis(500);
    private static final Duration HISTORY_PAUSE = Duration.ofSeconds(20);
    private static final Duration STOP_LIMIT = Duration.ofMinutes(5);
    /** A fault may keep a request from being served, but cannot make it a bad one. */
    private static final Set<String> TIMED_OUT = Set.of("QUERY_TIMEOUT", "QUERY_CANCELLED", "TOO_MANY_QUERIES");

    final Ledger ledger;
    final NumberedWrites notes = new NumberedWrites("app.notes");
    final NumberedWrites events = new NumberedWrites("app.events");
    final Progress progress = new Progress(System::nanoTime);
    final Queries queries = new Queries();

    private final Postgres source;
    private final Map<String, SqlClient> servers;
    private final Findings findings;
    private final Consumer<String> log;
    private final Bank bank;
    private final Invariants invariants;
    private final Set<String> errorsLogged = ConcurrentHashMap.newKeySet();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** @param servers by name */
    Load(long seed, Postgres source, Map<String, SqlClient> servers, Findings findings, Consumer<String> log) {
        this.source = source;
        this.servers = servers;
        this.findings = findings;
        this.log = log;
        ledger = new Ledger(seed);
        bank = new Bank(source, ledger);
        invariants = new Invariants(ledger, bank::begunNanos, findings, progress);
    }

    /** The statements go to each server in turn. */
    void create() {
        Await.until("the source has its tables", bank::commit);
        String totals = Ledger.TABLES.stream()
                .map(table -> "SELECT " + Ledger.TABLES.indexOf(table)
                        + " AS kind, id % 8 AS branch, max(txn) AS txn, count(*) AS accounts, sum(balance) AS balance, sum("
                        + Ledger.DIGEST + ") AS digest FROM bank." + table + " GROUP BY id % 8")
                .collect(Collectors.joining(" UNION ALL "));
        List<String> statements = List.of(
                "CREATE SOURCE bank FROM POSTGRES '" + source.url(Bank.DATABASE) + "'",
                "ALTER TABLE bank.savings SET (lake = 'paimon')",
                "CREATE SCHEMA app",
                "CREATE TABLE app.notes (n BIGINT, part BIGINT, PRIMARY KEY (n, part)) WITH (lake = 'paimon', warm = '20s')",
                "CREATE STREAM app.events (n BIGINT, part BIGINT) WITH (warm = '20s')",
                "CREATE TABLE app.alerts (id BIGINT, balance BIGINT, txn BIGINT) WITH (warm = '1m', history = 'off')",
                "CREATE STREAM app.copies WITH (warm = '1m') AS SELECT n, part FROM app.events",
                "SYNC bank TO WARM",
                "CREATE MATERIALIZED VIEW app.totals WITH (refresh = '1s', warm = '1m') AS " + totals,
                "CREATE REFLEX odd ON bank.checking PARTITION BY id WHEN " + Ledger.ODD
                        + " BECOMES TRUE THEN INSERT INTO app.alerts");
        List<SqlClient> clients = List.copyOf(servers.values());
        for (int index = 0; index < statements.size(); index++) {
            SqlClient client = clients.get(index % clients.size());
            new SqlClient(client.url(), client.token(), STOP_LIMIT).sql(statements.get(index));
        }
    }

    void start() {
        repeat(COMMIT_PAUSE, List.of(bank::commit));
        List<Runnable> histories = new ArrayList<>();
        for (String server : servers.keySet()) {
            Invariants.Reader reader = new ServerReader(server);
            repeat(CLIENT_PAUSE, List.of(() -> write(server, notes), () -> write(server, events)));
            repeat(CLIENT_PAUSE, List.of(() -> invariants.hot(reader)));
            repeat(
                    CLIENT_PAUSE.multipliedBy(2).dividedBy(3),
                    List.of(
                            () -> invariants.lookup(reader),
                            () -> invariants.view(reader),
                            () -> invariants.warm(reader, Ledger.CHECKING, Part.ICEBERG),
                            () -> invariants.writes(reader, notes),
                            () -> invariants.reflex(reader),
                            () -> invariants.warm(reader, Ledger.SAVINGS, Part.PAIMON),
                            () -> invariants.writes(reader, events),
                            () -> invariants.derived(reader, events)));
            Ledger.TABLES.forEach(table -> histories.add(() -> invariants.history(reader, table)));
        }
        repeat(HISTORY_PAUSE, histories);
    }

    /** Sends a frozen server requests, which it finds as it wakes, before it can know that it was replaced. */
    void ambush(String server) {
        Invariants.Reader reader = new ServerReader(server);
        for (Runnable request : List.<Runnable>of(
                () -> invariants.hot(reader),
                () -> invariants.lookup(reader),
                () -> invariants.writes(reader, notes),
                () -> write(server, notes),
                () -> write(server, events))) {
            threads.execute(() -> attempt(request));
        }
    }

    private void repeat(Duration pause, List<Runnable> steps) {
        threads.execute(() -> {
            try {
                for (int turn = 0; !stopping.await(pause.toMillis(), TimeUnit.MILLISECONDS); turn++) {
                    attempt(steps.get(turn % steps.size()));
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private void attempt(Runnable step) {
        try {
            step.run();
        } catch (Refusal | UncheckedIOException e) {
            String message = String.valueOf(e.getMessage());
            if (e instanceof Refusal refusal && refusal.status() / 100 == 4 && !TIMED_OUT.contains(refusal.code())) {
                findings.add("a good request was refused with " + refusal.code(), message);
            } else if (errorsLogged.add(message.replaceAll("\\d+", ""))) {
                log.accept("  a new kind of error: " + message);
            }
        } catch (RuntimeException e) {
            findings.add("an answer could not be understood", e.toString());
        }
    }

    private void write(String server, NumberedWrites writes) {
        int number = writes.begin();
        requireNonNull(servers.get(server)).sql(writes.statement(number));
        writes.acknowledge(number);
        progress.saw(Part.WRITES, writes.sentNanos(number));
    }

    private final class ServerReader implements Invariants.Reader {
        private final String server;

        ServerReader(String server) {
            this.server = server;
        }

        @Override
        public List<List<Long>> rows(String query) {
            long sent = System.nanoTime();
            try {
                Reply reply = requireNonNull(servers.get(server)).sql(query);
                queries.ended(server, sent, null);
                return Invariants.numbers(reply.rows());
            } catch (Refusal | UncheckedIOException e) {
                queries.ended(server, sent, e instanceof Refusal refusal ? refusal.code() : "no answer");
                throw e;
            }
        }

        @Override
        public String toString() {
            return server;
        }
    }

    /** Returns once nothing is written any more, and the source has all that the ledger has. */
    void finish() {
        stopping.countDown();
        threads.shutdown();
        Await.until("the load has stopped", threads::isTerminated);
        Await.until("the source has the last transaction", bank::commit);
    }

    @Override
    public void close() {
        stopping.countDown();
        threads.shutdownNow();
        Await.until("the load has stopped", threads::isTerminated);
        bank.close();
    }
}
