package io.streamhouse.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The suite's checks pass right answers, and notice each kind of wrong one. */
class ChecksTest {
    private static final int LAST = 450;

    private final Ledger ledger = new Ledger(7);
    private final Findings findings = new Findings(line -> {});
    private final Invariants invariants = new Invariants(ledger, txn -> txn, findings, new Progress(() -> 0));

    ChecksTest() {
        IntStream.rangeClosed(0, LAST).forEach(txn -> ledger.next());
    }

    /** From the versions, and not from the summaries that the checks use. */
    private List<Long> summary(String table, long txn) {
        List<Ledger.Account> rows = ledger.versions(table).stream()
                .filter(version -> version.account().txn() <= txn
                        && (version.endedBy() == Ledger.CURRENT || version.endedBy() > txn))
                .map(Ledger.Version::account)
                .toList();
        return List.of(
                (long) Ledger.TABLES.indexOf(table),
                rows.stream().mapToLong(Ledger.Account::txn).max().orElseThrow(),
                (long) rows.size(),
                rows.stream().mapToLong(Ledger.Account::balance).sum(),
                rows.stream().mapToLong(Ledger.Account::digest).sum());
    }

    private void readHot(long checking, long savings) {
        invariants.hot(query -> List.of(summary(Ledger.CHECKING, checking), summary(Ledger.SAVINGS, savings)));
    }

    private void assertFound(String text) {
        assertThat(findings.all()).singleElement().asString().contains(text);
    }

    @Test
    void everyStateKeepsTheSumAndPasses() {
        for (long txn = 0; txn <= LAST; txn++) {
            assertThat(summary(Ledger.CHECKING, txn).get(3)
                            + summary(Ledger.SAVINGS, txn).get(3))
                    .isEqualTo(400_000);
            readHot(txn, txn);
        }
        assertThat(findings.all()).isEmpty();
    }

    @Test
    void tablesAtDifferentCommitsAreTorn() {
        readHot(20, 21);
        assertFound("HOT is torn");
    }

    @Test
    void anEarlierStateIsBackInTime() {
        readHot(21, 21);
        readHot(20, 20);
        assertFound("HOT went back in time");
    }

    @Test
    void aLookupMustNotBeOlderThanAScanBeforeIt() {
        readHot(LAST, LAST);
        Ledger.Account row = ledger.witness(LAST);
        invariants.lookup(query -> List.of(List.of(row.id(), row.balance(), row.txn())));
        assertThat(findings.all()).isEmpty();

        Ledger.Account older = ledger.versions(Ledger.CHECKING).stream()
                .map(Ledger.Version::account)
                .filter(version -> version.id() == row.id() && version.txn() < LAST)
                .findFirst()
                .orElseThrow();
        invariants.lookup(query -> List.of(List.of(older.id(), older.balance(), older.txn())));
        invariants.lookup(query -> List.of());
        assertFound("a lookup is wrong or back in time (2 times)");
    }

    @Test
    void aLakeWithAnotherValueIsWrong() {
        List<Long> right = summary(Ledger.SAVINGS, 30);
        invariants.warm(
                query -> List.of(List.of(30L, right.get(2), right.get(3), right.get(4) + 1)),
                Ledger.SAVINGS,
                Progress.Part.PAIMON);
        assertFound("PAIMON is torn or wrong");
    }

    @Test
    void aWriteInDoubtMayBeAbsentButNoOther() {
        NumberedWrites writes = new NumberedWrites("t");
        writes.acknowledge(writes.begin());
        writes.begin();
        NumberedWrites.Census census = writes.census();

        assertThat(census.judge(List.of(3L, 3L, 1L, 3L))).isEmpty();
        assertThat(census.judge(List.of(6L, 6L, 2L, 3L))).isEmpty();
        assertThat(census.judge(List.of(3L, 3L, 1L, 0L)).orElseThrow()).startsWith("lost");
        assertThat(census.judge(List.of(6L, 3L, 1L, 6L)).orElseThrow()).startsWith("repeated");
        assertThat(census.judge(List.of(4L, 4L, 2L, 3L)).orElseThrow()).startsWith("torn");
        assertThat(writes.expected(List.of())).hasSize(3);
        assertThat(writes.expected(List.of(new NumberedWrites.Row(1, 2)))).hasSize(6);
    }

    private List<String> judgeHistory(Consumer<List<List<Long>>> damage) {
        Map<String, List<List<Long>>> histories = new HashMap<>();
        for (String table : Ledger.TABLES) {
            histories.put(
                    table,
                    new ArrayList<>(ledger.versions(table).stream()
                            .map(version -> List.of(
                                    version.account().id(),
                                    version.account().balance(),
                                    version.account().txn(),
                                    1000 * version.account().txn(),
                                    version.endedBy() == Ledger.CURRENT ? -1 : 1000 * version.endedBy()))
                            .toList()));
        }
        damage.accept(histories.get(Ledger.SAVINGS));
        Findings found = new Findings(line -> {});
        FinalCheck.judgeHistory(ledger, histories, found);
        return found.all();
    }

    @Test
    void historyMustHaveEachVersionOnceWithItsTimes() {
        assertThat(judgeHistory(rows -> {})).isEmpty();
        assertThat(judgeHistory(rows -> rows.remove(0)))
                .singleElement()
                .asString()
                .contains("lost 1");
        assertThat(judgeHistory(rows -> rows.add(rows.get(0))))
                .singleElement()
                .asString()
                .contains("made up 1");
        assertThat(judgeHistory(rows -> {
                    List<Long> row = new ArrayList<>(rows.get(0));
                    row.set(4, row.get(4) + 1000);
                    rows.set(0, row);
                }))
                .singleElement()
                .asString()
                .contains("lost 1", "made up 1");
    }

    @Test
    void freshAgainRunsUntilThePartWasLastStale() {
        AtomicLong now = new AtomicLong();
        Progress progress = new Progress(now::get);
        long second = TimeUnit.SECONDS.toNanos(1);
        for (long[] seen : new long[][] {{1, 1}, {2, 2}, {9, 3}, {10, 10}, {11, 11}}) {
            now.set(seen[0] * second);
            progress.saw(Progress.Part.HOT, seen[1] * second);
        }
        assertThat(progress.freshAgain(Progress.Part.HOT, 2 * second)).hasSeconds(8);
        assertThat(progress.freshAgain(Progress.Part.HOT, 11 * second)).isZero();
    }

    @Test
    void aScheduleHasEveryKindBeforeAnyComesTwice() {
        List<Fault> kinds = List.of(Fault.values());
        List<Fault> schedule = Fault.schedule(3, kinds, 100);
        assertThat(schedule)
                .hasSize(100)
                .isEqualTo(Fault.schedule(3, kinds, 100))
                .isNotEqualTo(Fault.schedule(4, kinds, 100));
        assertThat(schedule.subList(0, kinds.size())).containsExactlyInAnyOrderElementsOf(kinds);
    }
}
