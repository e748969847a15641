package io.streamhouse.e2e.faults;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Await;
import io.streamhouse.e2e.Reply;
import io.streamhouse.e2e.SqlClient;
import io.streamhouse.e2e.faults.NumberedWrites.Row;
import io.streamhouse.sandbox.Postgres;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Once the load has stopped, compares every row of every tier, of the history and of each job's output with the model. */
final class FinalCheck {
    private static final List<String> TIERS = List.of("", "$warm", "$cold");

    private final Load load;
    private final Ledger ledger;
    private final Postgres source;
    private final List<SqlClient> servers;
    private final Findings findings;
    private int turn;

    FinalCheck(Load load, Postgres source, Collection<SqlClient> servers, Findings findings) {
        this.load = load;
        this.ledger = load.ledger;
        this.source = source;
        this.servers = List.copyOf(servers);
        this.findings = findings;
    }

    void run() {
        attempt("the bank", this::bank);
        attempt("the history", this::history);
        attempt("the view", this::view);
        attempt("the reflex", this::reflex);
        attempt("the writes", this::writes);
    }

    private void attempt(String name, Runnable check) {
        try {
            check.run();
        } catch (AssertionError | RuntimeException e) {
            findings.add(name + " could not be checked", e.toString());
        }
    }

    private void bank() {
        ask("SYNC bank TO COLD");
        for (String table : Ledger.TABLES) {
            findings.requireSame(
                    "the source's " + table,
                    ledger.rows(table),
                    accounts(Invariants.numbers(source.query(Bank.DATABASE, "SELECT id, balance, txn FROM " + table))));
            for (String tier : TIERS) {
                findings.requireSame(
                        table + tier,
                        ledger.rows(table),
                        accounts(rows("SELECT id, balance, txn FROM bank.\"" + table + tier + "\"")));
            }
        }
        findings.requireSame(
                "VERIFY",
                List.of("equal", "equal"),
                ask("VERIFY bank").column("state").stream().map(String::valueOf).toList());
    }

    private void history() {
        Map<String, List<List<Long>>> histories = new LinkedHashMap<>();
        Ledger.TABLES.forEach(table -> histories.put(
                table,
                rows("SELECT id, balance, txn, epoch_us(_valid_from), epoch_us(_valid_to) FROM bank.\"" + table
                        + "$history\"")));
        judgeHistory(ledger, histories, findings);
    }

    /** Each transaction has one time in both tables, the times rise, and each version lasts from its own until the one that ended it. */
    static void judgeHistory(Ledger ledger, Map<String, List<List<Long>>> histories, Findings findings) {
        NavigableMap<Long, Long> times = new TreeMap<>();
        histories.values().stream()
                .flatMap(List::stream)
                .filter(row -> row.get(2) > 0)
                .forEach(row -> {
                    long time = times.computeIfAbsent(row.get(2), txn -> row.get(3));
                    if (time != row.get(3)) {
                        findings.add("a transaction has two times", row + " and " + time);
                    }
                });
        Map<Long, Long> transactions = new HashMap<>(Map.of(-1L, Ledger.CURRENT));
        times.forEach((txn, time) -> {
            transactions.put(time, txn);
            Map.Entry<Long, Long> before = times.lowerEntry(txn);
            if (before != null && before.getValue() >= time) {
                findings.add("the times of transactions do not rise", before + ", then " + txn + "=" + time);
            }
        });
        histories.forEach((table, rows) -> findings.requireSame(
                table + "$history",
                ledger.versions(table),
                rows.stream()
                        .map(row -> new Ledger.Version(account(row), transactions.getOrDefault(row.get(4), row.get(4))))
                        .toList()));
    }

    private void view() {
        ask("REFRESH MATERIALIZED VIEW app.totals");
        List<List<Long>> expected = new ArrayList<>();
        for (String table : Ledger.TABLES) {
            ledger.rows(table).stream()
                    .collect(Collectors.groupingBy(row -> row.id() % 8))
                    .forEach((branch, rows) -> {
                        Ledger.Summary sums = Ledger.Summary.of(
                                rows.stream()
                                        .mapToLong(Ledger.Account::txn)
                                        .max()
                                        .orElseThrow(),
                                rows);
                        expected.add(List.of(
                                (long) Ledger.TABLES.indexOf(table),
                                branch,
                                sums.txn(),
                                sums.rows(),
                                sums.balance(),
                                sums.digest()));
                    });
        }
        findings.requireSame(
                "app.totals", expected, rows("SELECT kind, branch, txn, accounts, balance, digest FROM app.totals"));
    }

    private void reflex() {
        List<Ledger.Account> firings = ledger.firings();
        Ledger.Account last = firings.get(firings.size() - 1);
        long ofLast =
                firings.stream().filter(firing -> firing.txn() == last.txn()).count();
        Await.until(
                "the reflex has fired for the last time",
                () -> ask("SELECT count(*) FROM app.alerts WHERE txn = " + last.txn())
                                .number()
                        >= ofLast);
        findings.requireSame("app.alerts", firings, accounts(rows("SELECT id, balance, txn FROM app.alerts")));
    }

    private void writes() {
        ask("SYNC app TO COLD");
        List<Row> notes = everyTier(load.notes, "notes");
        findings.requireSame("notes$history", notes, written("notes$history"));
        List<Row> events = everyTier(load.events, "events");
        findings.requireSame(
                "the numbers of the stream's entries",
                LongStream.rangeClosed(1, events.size()).mapToObj(List::of).toList(),
                rows("SELECT _entry FROM app.events"));
        long last = rows("SELECT n FROM app.events ORDER BY _entry DESC LIMIT 1")
                .get(0)
                .get(0);
        Await.until(
                "the derived stream has the last entry",
                () -> ask("SELECT count(*) FROM app.copies WHERE n = " + last).number() >= NumberedWrites.PARTS);
        findings.requireSame("copies", events, written("copies"));
    }

    private List<Row> everyTier(NumberedWrites writes, String table) {
        List<Row> expected = writes.expected(written(table));
        TIERS.forEach(tier -> findings.requireSame(table + tier, expected, written(table + tier)));
        return expected;
    }

    private List<Row> written(String table) {
        return rows("SELECT n, part FROM app.\"" + table + "\"").stream()
                .map(row -> new Row(row.get(0), row.get(1)))
                .toList();
    }

    private static List<Ledger.Account> accounts(List<List<Long>> rows) {
        return rows.stream().map(FinalCheck::account).toList();
    }

    private static Ledger.Account account(List<Long> row) {
        return new Ledger.Account(row.get(0), row.get(1), row.get(2));
    }

    private List<List<Long>> rows(String query) {
        return Invariants.numbers(ask(query).rows());
    }

    /** Of each server in turn. Only a request that fails is sent again, never one with a wrong answer. */
    private Reply ask(String statement) {
        AtomicReference<Reply> reply = new AtomicReference<>();
        Await.untilAsserted(
                statement + " is answered",
                () -> reply.set(servers.get(turn++ % servers.size()).sql(statement)));
        return requireNonNull(reply.get());
    }
}
