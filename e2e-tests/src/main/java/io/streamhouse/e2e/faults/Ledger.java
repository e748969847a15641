package io.streamhouse.e2e.faults;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Draws a bank's numbered transactions, and knows what its two tables hold after each. Every transaction keeps the sum of all
 * balances and leaves its number in both tables, so the highest number in a table says which state it must be in.
 */
final class Ledger {
    static final String CHECKING = "checking";
    static final String SAVINGS = "savings";
    static final List<String> TABLES = List.of(CHECKING, SAVINGS);
    /** Its sum changes with any value of any row. */
    static final String DIGEST = "(id * 31 + balance * 17 + txn) * (id + txn + 7) % 1000003";
    /** The columns of a {@link Summary}. */
    static final String SUMMARY = "max(txn), count(*), sum(balance), sum(" + DIGEST + ")";
    /** The condition of the reflex on {@code checking}. */
    static final String ODD = "balance % 2 <> 0";

    static final long CURRENT = -1;

    private static final int ACCOUNTS = 200;
    private static final int BATCH_ROWS = 500;
    private static final int BATCH_EVERY = 100;

    record Account(long id, long balance, long txn) {
        long digest() {
            return (id * 31 + balance * 17 + txn) * (id + txn + 7) % 1_000_003;
        }
    }

    /** @param endedBy the transaction that replaced or deleted it, or {@link #CURRENT} */
    record Version(Account account, long endedBy) {}

    record Summary(long txn, long rows, long balance, long digest) {
        static Summary of(long txn, Collection<Account> accounts) {
            return new Summary(txn, 0, 0, 0).plus(txn, accounts);
        }

        Summary plus(long next, Collection<Account> accounts) {
            return new Summary(
                    next,
                    rows + accounts.size(),
                    balance + accounts.stream().mapToLong(Account::balance).sum(),
                    digest + accounts.stream().mapToLong(Account::digest).sum());
        }
    }

    record Transaction(long number, String statements) {}

    private static final class Table {
        final String name;
        final Map<Long, Account> rows = new HashMap<>();
        /** The accounts that money moves between, which those of a batch are not. */
        final List<Long> active = new ArrayList<>();

        final List<Version> ended = new ArrayList<>();
        final List<Summary> states = new ArrayList<>();
        final List<Summary> histories = new ArrayList<>();
        long batchStart;

        Table(String name) {
            this.name = name;
        }
    }

    private final Random random;
    private final List<Table> tables = TABLES.stream().map(Table::new).toList();
    private final List<String> statements = new ArrayList<>();
    private final List<Account> firings = new ArrayList<>();
    /** For each transaction, the version in checking with the lowest id that it wrote. */
    private final List<Account> witnesses = new ArrayList<>();

    private final Set<Long> odd = new HashSet<>();
    private long number = -1;
    private long nextId = 1;

    Ledger(long seed) {
        random = new Random(seed);
    }

    /** The model takes it at once, so it must be committed before the next is drawn. Transaction 0 makes the tables. */
    synchronized Transaction next() {
        number++;
        statements.clear();
        if (number == 0) {
            tables.forEach(this::create);
        } else {
            change(tables.get(random.nextInt(tables.size())));
            long amount = random.nextInt(201) - 100L;
            credit(tables.get(0), amount);
            credit(tables.get(1), -amount);
        }
        tables.forEach(this::remember);
        return new Transaction(number, String.join("; ", statements));
    }

    private void create(Table table) {
        statements.add("CREATE TABLE " + table.name
                + " (id bigint PRIMARY KEY, balance bigint NOT NULL, txn bigint NOT NULL)");
        LongStream.range(nextId, nextId + ACCOUNTS).forEach(table.active::add);
        insert(table, ACCOUNTS, 1000);
    }

    private void change(Table table) {
        int kind = random.nextInt(20);
        if (number % BATCH_EVERY == 0) {
            batch(table);
        } else if (kind < 3) {
            long amount = random.nextInt(100);
            credit(table, -amount);
            table.active.add(nextId);
            insert(table, 1, amount);
        } else if (kind < 6 && table.active.size() > ACCOUNTS / 2) {
            Account closed = end(table, table.active.remove(random.nextInt(table.active.size())));
            statements.add("DELETE FROM " + table.name + " WHERE id = " + closed.id());
            credit(table, closed.balance());
        } else if (kind == 6) {
            Account moved = end(table, table.active.set(random.nextInt(table.active.size()), nextId));
            statements.add(
                    "UPDATE " + table.name + " SET id = " + nextId + ", txn = " + number + " WHERE id = " + moved.id());
            table.rows.put(nextId, new Account(nextId, moved.balance(), number));
            nextId++;
        }
    }

    /** Long enough for a fault to fall inside it. */
    private void batch(Table table) {
        if (table.batchStart == 0) {
            table.batchStart = nextId;
            insert(table, BATCH_ROWS, 0);
        } else {
            long end = table.batchStart + BATCH_ROWS;
            statements.add("DELETE FROM " + table.name + " WHERE id >= " + table.batchStart + " AND id < " + end);
            LongStream.range(table.batchStart, end).forEach(id -> end(table, id));
            table.batchStart = 0;
        }
    }

    private void insert(Table table, int count, long balance) {
        statements.add("INSERT INTO " + table.name + " SELECT id, " + balance + ", " + number + " FROM generate_series("
                + nextId + ", " + (nextId + count - 1) + ") id");
        LongStream.range(nextId, nextId + count).forEach(id -> table.rows.put(id, new Account(id, balance, number)));
        nextId += count;
    }

    private void credit(Table table, long amount) {
        Account old = end(table, table.active.get(random.nextInt(table.active.size())));
        statements.add("UPDATE " + table.name + " SET balance = balance + " + amount + ", txn = " + number
                + " WHERE id = " + old.id());
        table.rows.put(old.id(), new Account(old.id(), old.balance() + amount, number));
    }

    private Account end(Table table, long id) {
        Account old = requireNonNull(table.rows.remove(id));
        if (old.txn() != number) {
            table.ended.add(new Version(old, number));
        }
        return old;
    }

    private void remember(Table table) {
        List<Account> written =
                table.rows.values().stream().filter(row -> row.txn() == number).toList();
        table.states.add(Summary.of(number, table.rows.values()));
        table.histories.add(
                number == 0
                        ? Summary.of(0, written)
                        : table.histories.get((int) number - 1).plus(number, written));
        if (table.name.equals(CHECKING)) {
            witnesses.add(Collections.min(written, Comparator.comparingLong(Account::id)));
        }
        if (number > 0 && table.name.equals(CHECKING)) {
            for (Account row : written) {
                if (row.balance() % 2 == 0) {
                    odd.remove(row.id());
                } else if (odd.add(row.id())) {
                    firings.add(row);
                }
            }
        }
    }

    private Table table(String name) {
        return tables.get(TABLES.indexOf(name));
    }

    synchronized long last() {
        return number;
    }

    /** Of the rows after a transaction; empty if there has been no such transaction. */
    synchronized Optional<Summary> state(String table, long txn) {
        return txn < 0 || txn > number
                ? Optional.empty()
                : Optional.of(table(table).states.get((int) txn));
    }

    /** Of all versions up to a transaction. */
    synchronized Optional<Summary> history(String table, long txn) {
        return txn < 0 || txn > number
                ? Optional.empty()
                : Optional.of(table(table).histories.get((int) txn));
    }

    synchronized List<Account> rows(String table) {
        return List.copyOf(table(table).rows.values());
    }

    synchronized List<Version> versions(String table) {
        return Stream.concat(table(table).ended.stream(), rows(table).stream().map(row -> new Version(row, CURRENT)))
                .toList();
    }

    /** A row that a transaction wrote to {@code checking}. */
    synchronized Account witness(long txn) {
        return witnesses.get((int) txn);
    }

    /** Whether a lookup of that row's key may give these rows, at its transaction or a later one. */
    synchronized boolean mayFollow(Account witness, List<Account> found) {
        Table table = table(CHECKING);
        Account current = table.rows.get(witness.id());
        if (found.size() != 1) {
            return found.isEmpty() && current == null;
        }
        Account row = found.get(0);
        return row.id() == witness.id()
                && row.txn() >= witness.txn()
                && (row.equals(current)
                        || table.ended.stream()
                                .anyMatch(version -> version.account().equals(row)));
    }

    /** The rows with which {@link #ODD} became true of an account, in order. */
    synchronized List<Account> firings() {
        return List.copyOf(firings);
    }
}
