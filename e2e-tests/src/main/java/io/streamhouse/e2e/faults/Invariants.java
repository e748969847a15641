package io.streamhouse.e2e.faults;

import io.streamhouse.e2e.faults.Ledger.Summary;
import io.streamhouse.e2e.faults.Progress.Part;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What must hold of every answer while the load runs. Each method asks one query, and reports to the findings and the progress. */
final class Invariants {
    /** Gives the rows of a query, with NULL as -1, or throws if there is no answer. */
    interface Reader {
        List<List<Long>> rows(String query);
    }

    private final Ledger ledger;
    private final LongUnaryOperator begunNanos;
    private final Findings findings;
    private final Progress progress;
    private final Map<String, Long> highest = new ConcurrentHashMap<>();

    Invariants(Ledger ledger, LongUnaryOperator begunNanos, Findings findings, Progress progress) {
        this.ledger = ledger;
        this.begunNanos = begunNanos;
        this.findings = findings;
        this.progress = progress;
    }

    void hot(Reader reader) {
        bothTables(
                reader,
                Part.HOT,
                Ledger.TABLES.stream()
                        .map(table -> "SELECT " + Ledger.TABLES.indexOf(table) + ", " + Ledger.SUMMARY + " FROM bank."
                                + table)
                        .collect(Collectors.joining(" UNION ALL ", "", " ORDER BY 1")));
    }

    void view(Reader reader) {
        bothTables(
                reader,
                Part.VIEW,
                "SELECT kind, max(txn), sum(accounts), sum(balance), sum(digest) FROM app.totals GROUP BY kind ORDER BY kind");
    }

    private void bothTables(Reader reader, Part part, String query) {
        long floor = floor(part.name());
        List<Summary> found = reader.rows(query).stream()
                .map(row -> summary(row.subList(1, row.size())))
                .toList();
        long txn = found.stream().mapToLong(Summary::txn).max().orElse(-1);
        List<Summary> expected = Ledger.TABLES.stream()
                .flatMap(table -> ledger.state(table, txn).stream())
                .toList();
        if (expected.isEmpty() || !found.equals(expected)) {
            findings.add(part + " is torn or wrong", reader + " gave " + found + " for " + expected);
        }
        advance(reader, part.name(), floor, txn);
        saw(part, txn);
    }

    /** A lookup by key has a way of its own, through Fluss's rows. No scan after it may be older than what it gave. */
    void lookup(Reader reader) {
        Ledger.Account witness = ledger.witness(Math.max(0, Math.min(floor(Part.HOT.name()), ledger.last())));
        List<Ledger.Account> found =
                reader.rows("SELECT id, balance, txn FROM bank.checking WHERE id = " + witness.id()).stream()
                        .map(row -> new Ledger.Account(row.get(0), row.get(1), row.get(2)))
                        .toList();
        if (!ledger.mayFollow(witness, found)) {
            findings.add(
                    "a lookup is wrong or back in time",
                    reader + " gave " + found + " after " + witness + " had been seen");
        }
        found.forEach(row -> highest.merge(Part.HOT.name(), row.txn(), Math::max));
    }

    /** A tier that is read by name is whole for each table alone. */
    void warm(Reader reader, String table, Part part) {
        long floor = floor(part.name());
        Summary found = summary(reader.rows("SELECT " + Ledger.SUMMARY + " FROM bank.\"" + table + "$warm\"")
                .get(0));
        require(reader, part + " is torn or wrong", found, ledger.state(table, found.txn()));
        advance(reader, part.name(), floor, found.txn());
        saw(part, found.txn());
    }

    void history(Reader reader, String table) {
        Summary found = summary(reader.rows("SELECT " + Ledger.SUMMARY + " FROM bank.\"" + table + "$history\"")
                .get(0));
        require(reader, "the history of " + table + " is wrong", found, ledger.history(table, found.txn()));
    }

    /** The firings of the latest transaction may still be on their way. */
    void reflex(Reader reader) {
        long floor = floor(Part.REFLEX.name());
        List<Long> row = reader.rows(
                        "SELECT max(latest), count(*) FILTER (txn < latest), coalesce(sum(balance) FILTER (txn < latest), 0), coalesce(sum("
                                + Ledger.DIGEST
                                + ") FILTER (txn < latest), 0) FROM app.alerts, (SELECT max(txn) AS latest FROM app.alerts)")
                .get(0);
        long txn = row.get(0);
        require(
                reader,
                "the reflex's firings are wrong",
                summary(row),
                Optional.of(Summary.of(
                        txn,
                        ledger.firings().stream()
                                .filter(firing -> firing.txn() < txn)
                                .toList())));
        advance(reader, Part.REFLEX.name(), floor, txn);
        saw(Part.REFLEX, txn);
    }

    void writes(Reader reader, NumberedWrites writes) {
        long floor = floor(writes.table());
        NumberedWrites.Census census = writes.census();
        List<Long> answer = reader.rows(census.query()).get(0);
        census.judge(answer).ifPresent(wrong -> findings.add(writes.table() + " is wrong", reader + ": " + wrong));
        advance(reader, writes.table(), floor, answer.get(0));
    }

    void derived(Reader reader, NumberedWrites events) {
        long floor = floor(Part.DERIVED.name());
        List<Long> row = reader.rows("SELECT count(*), count(DISTINCT n * " + NumberedWrites.PARTS
                        + " + part), max(n) FROM app.copies")
                .get(0);
        if (!row.get(0).equals(row.get(1))) {
            findings.add(
                    "the derived stream repeats",
                    reader + " gave " + row.get(0) + " rows, of which " + row.get(1) + " differ");
        }
        advance(reader, Part.DERIVED.name(), floor, row.get(0));
        if (row.get(2) >= 0) {
            progress.saw(Part.DERIVED, events.sentNanos(row.get(2)));
        }
    }

    private void require(Reader reader, String check, Summary found, Optional<Summary> expected) {
        if (!expected.equals(Optional.of(found))) {
            findings.add(
                    check,
                    reader + " gave " + found + " for "
                            + expected.map(Summary::toString).orElse("no transaction"));
        }
    }

    private long floor(String name) {
        return highest.getOrDefault(name, -1L);
    }

    /** Nothing may be older than what any server had answered before the query was sent, as a client behind a load balancer would notice. */
    private void advance(Reader reader, String name, long floor, long found) {
        if (found < floor) {
            findings.add(name + " went back in time", reader + " gave " + found + " after " + floor + " had been seen");
        }
        highest.merge(name, found, Math::max);
    }

    private void saw(Part part, long txn) {
        if (txn >= 0 && txn <= ledger.last()) {
            progress.saw(part, begunNanos.applyAsLong(txn));
        }
    }

    private static Summary summary(List<Long> row) {
        return new Summary(row.get(0), row.get(1), row.get(2), row.get(3));
    }

    static List<List<Long>> numbers(List<List<@Nullable String>> rows) {
        return rows.stream()
                .map(row -> row.stream()
                        .map(value -> value == null ? -1 : Long.parseLong(value))
                        .toList())
                .toList();
    }
}
