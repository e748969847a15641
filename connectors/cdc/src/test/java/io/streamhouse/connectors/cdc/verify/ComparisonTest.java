package io.streamhouse.connectors.cdc.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private static final List<String> NAMES = List.of("id", "v");
    private static final Path SCRATCH = Path.of("target", "comparisons");
    private static final int KEYS = 8;
    private static final int COMMITS = 20;

    /** A table's seeded history. Without a key, a row's id is no part of it, so rows repeat. */
    private static final class History {
        final Random random;
        final boolean keyless;
        final List<Map<Integer, Integer>> states = new ArrayList<>(List.of(Map.of()));
        final Comparison comparison;
        final Bracket bracket;
        final Map<Integer, Integer> snapshot;

        History(long seed, boolean keyless, boolean exact) {
            random = new Random(seed);
            this.keyless = keyless;
            comparison =
                    new Comparison(NAMES, keyless ? List.of() : List.of(0), SCRATCH, 1L << (8 + random.nextInt(8)));
            int[] points = random.ints(4, 0, COMMITS).sorted().toArray();
            bracket = exact ? new Bracket(points[2], points[2]) : new Bracket(points[1], points[3]);
            for (int position = 1; position <= COMMITS; position++) {
                Map<Integer, Integer> state = new HashMap<>(states.get(position - 1));
                if (position - 1 == points[0]) {
                    state.forEach((id, value) -> comparison.replicaRow(row(id, value)));
                }
                for (int write = random.nextInt(5); write > 0; write--) {
                    int id = random.nextInt(KEYS);
                    Integer after = random.nextInt(3) == 0 ? null : random.nextInt(3);
                    Integer before = after == null ? state.remove(id) : state.put(id, after);
                    if (position > points[0]) {
                        comparison.replicaChange(position, row(id, before), row(id, after));
                    }
                }
                states.add(state);
            }
            snapshot = new HashMap<>(states.get(points[2]));
        }

        Object[] row(int id, Integer value) {
            return value == null ? null : new Object[] {keyless ? 0 : id, value};
        }

        Comparison.Outcome compareWith(Map<Integer, Integer> source) {
            try (comparison) {
                source.forEach((id, value) -> comparison.sourceRow(row(id, value)));
                return comparison.finish(bracket, () -> {});
            }
        }
    }

    @Property(seed = "4", tries = 400)
    void aSnapshotAnywhereInItsBracketIsEqual(@ForAll long seed, @ForAll boolean keyless) {
        History history = new History(seed, keyless, false);
        int rows = history.snapshot.size();

        assertThat(history.compareWith(history.snapshot)).isEqualTo(new Comparison.Outcome(rows, rows, 0, List.of()));
    }

    @Property(seed = "5", tries = 400)
    void everyPlantedDifferenceIsNamed(@ForAll long seed) {
        History history = new History(seed, false, true);
        Map<Integer, Integer> source = new HashMap<>(history.snapshot);
        List<String> expected = new ArrayList<>();
        for (int id = 0; id < KEYS; id++) {
            int draw = history.random.nextInt(6);
            if (draw == 0 && source.remove(id) != null) {
                expected.add("extra: id = " + id);
            } else if (draw == 1) {
                Integer old = source.put(id, (source.getOrDefault(id, 0) + 1) % 3);
                expected.add((old == null ? "missing" : "changed") + ": id = " + id);
            }
        }

        assertThat(history.compareWith(source))
                .isEqualTo(new Comparison.Outcome(source.size(), history.snapshot.size(), expected.size(), expected));
    }

    @Property(seed = "6", tries = 400)
    void aValueThatNoCommitWroteDiffersHoweverWideTheBracket(@ForAll long seed, @ForAll boolean keyless) {
        History history = new History(seed, keyless, false);
        history.snapshot.put(history.random.nextInt(KEYS), 99);

        assertThat(history.compareWith(history.snapshot).differingRows()).isPositive();
    }

    @Property(seed = "7", tries = 200)
    void rowsWithoutAKeyAreCounted(@ForAll long seed) {
        History history = new History(seed, true, true);
        Map<Integer, Integer> source = new HashMap<>(history.snapshot);
        source.putAll(Map.of(KEYS, 1, KEYS + 1, 1));

        assertThat(history.compareWith(source))
                .isEqualTo(
                        new Comparison.Outcome(source.size(), source.size() - 2, 2, List.of("missing: id = 0, v = 1")));
    }

    @Test
    void aStateThatNeverOutlivedItsTransactionDoesNotCount() {
        try (Comparison comparison = new Comparison(NAMES, List.of(0), SCRATCH, 1 << 20)) {
            comparison.replicaChange(5, null, new Object[] {1, "passing"});
            comparison.replicaChange(5, new Object[] {1, "passing"}, new Object[] {1, "kept"});
            comparison.sourceRow(new Object[] {1, "passing"});

            assertThat(comparison.finish(new Bracket(1, 9), () -> {}).keys()).containsExactly("changed: id = 1");
        }
    }

    @Test
    void aKeyThatTheReplicaHoldsTwiceDiffersAndTheListOfKeysIsBounded() {
        try (Comparison comparison = new Comparison(NAMES, List.of(0), SCRATCH, 1 << 10)) {
            for (int id = 0; id < 100; id++) {
                Object[] row = {"k".repeat(500) + id, 1};
                comparison.replicaRow(row);
                comparison.replicaRow(row);
                comparison.sourceRow(row);
            }

            Comparison.Outcome outcome = comparison.finish(new Bracket(0, 0), () -> {});

            assertThat(List.of(outcome.sourceRows(), outcome.replicaRows(), outcome.differingRows()))
                    .containsExactly(100L, 200L, 100L);
            assertThat(outcome.keys())
                    .hasSize(Comparison.MOST_KEYS)
                    .allMatch(key -> key.startsWith("repeated: id = 'k") && key.length() < 250);
        }
    }

    @Test
    void valuesThatOnlyLookAlikeDiffer() {
        List<Object> values = Arrays.asList(
                null, "NULL", "", 0.0, -0.0, 0.1f, 0.1, new byte[0], List.of(), List.of("a', 'b"), List.of("a", "b"));

        assertThat(values.stream().map(Literals::of)).doesNotHaveDuplicates();
        assertThat(Literals.of((short) 7)).isEqualTo(Literals.of(7L));
    }
}
