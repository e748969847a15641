package io.streamhouse.storage.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.LakeSnapshot;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.table.Partitioning;
import io.streamhouse.catalog.table.TableSchema;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/** Random writes, generations, schema changes, compactions, expiries and crashes leave every kept snapshot equal to a model. */
public abstract class LakeModelContract extends LakeFixture {
    private static final int STEPS = 60;
    private static final int KEYS = 400;

    /** The second has another key and no column to partition by. */
    private static final List<TableSchema> SCHEMAS = List.of(
            TableModel.SIMPLE, TableModel.schema(List.of(1, 0), "id INTEGER", "region VARCHAR", "amounts BIGINT[]"));

    private final Map<TableCut, TableModel> history = new HashMap<>();
    private final Deque<LakeSnapshot> pinned = new ArrayDeque<>();
    private final Deque<Compaction> planned = new ArrayDeque<>();
    private final Deque<Compaction> finished = new ArrayDeque<>();
    private Random random;
    private RandomEvolution evolution;
    private boolean carriedOver;

    @Property(tries = 8, seed = "20310506", shrinking = ShrinkingMode.OFF)
    public void matchesTheModel(@ForAll long seed, @ForAll boolean partitioned, @ForAll boolean coldLocation)
            throws IOException {
        random = new Random(seed);
        evolution = new RandomEvolution(random);
        history.clear();
        pinned.clear();
        carriedOver = false;
        useLayout(
                partitioned ? new Partitioning(Partitioning.Transform.DAY, "day") : null,
                coldLocation ? root + "/archive" : null);
        write(nextGeneration());
        for (int step = 0; step < STEPS; step++) {
            stepPerhapsCrashing();
            if (step % 10 == 9) {
                assertAllKeptSnapshots();
            }
        }
        closeCompactions();
        table.removeOrphans();
        restart();
        assertAllKeptSnapshots();
        Statistics.label("crashed")
                .collect(faults.fired() > 0)
                .coverage(checker -> checker.check(true).count(count -> count >= 4));
        Statistics.label("compacted beside writes")
                .collect(carriedOver)
                .coverage(checker -> checker.check(true).count(count -> count >= 2));
    }

    private void stepPerhapsCrashing() {
        int firedBefore = faults.fired();
        TableCut before = model.cut();
        if (random.nextInt(8) == 0) {
            faults.failFrom(random.nextInt(16));
        }
        try {
            step();
        } catch (RuntimeException e) {
            if (faults.fired() == firedBefore) {
                throw e;
            }
        }
        if (faults.fired() == firedBefore) {
            faults.heal();
            return;
        }
        closeCompactions();
        faults.heal();
        restart();
        if (!model.cut().equals(before)) {
            assertThat(warm().cut()).as("an acknowledged commit").isEqualTo(model.cut());
        }
        assertThat(warm().cut().sequence()).isBetween(before.sequence(), before.sequence() + 2);
        model = history.get(warm().cut());
    }

    private void step() {
        int choice = random.nextInt(100);
        if (choice < 10) {
            TableModel evolved = model.evolvedTo(evolution.next(model.schema()));
            write(random.nextBoolean() ? evolved : evolved.with(rows(evolved.schema()), rows(evolved.schema())));
        } else if (choice < 50) {
            write(model.with(rows(model.schema()), random.nextBoolean() ? rows(model.schema()) : List.of()));
        } else if (choice < 53) {
            write(nextGeneration());
        } else if (choice < 60) {
            table.planCompaction().ifPresent(planned::add);
        } else if (choice < 68 && planned.isEmpty() && finished.isEmpty()) {
            planned.add(table.planCold());
        } else if (choice < 84) {
            advanceCompaction();
        } else if (choice < 88) {
            pinned.add(warm());
            if (pinned.size() > 2) {
                pinned.remove();
            }
        } else if (choice < 94) {
            expireAllBut(pinned.stream().map(LakeSnapshot::id).distinct().toArray(Long[]::new));
        } else if (choice < 98) {
            table.removeOrphans();
        } else {
            closeCompactions();
            restart();
        }
    }

    private void advanceCompaction() {
        if (!planned.isEmpty()) {
            finished.add(planned.remove());
            finished.getLast().run();
            write(model.with(rows(model.schema()), List.of()));
        } else if (!finished.isEmpty()) {
            try (Compaction compaction = finished.remove()) {
                carriedOver |= compaction.commit().filesRemoved() > 0;
            }
        }
    }

    private void write(TableModel next) {
        history.put(next.cut(), next);
        commit(next);
    }

    private TableModel nextGeneration() {
        TableSchema schema = SCHEMAS.get(model == null ? 0 : random.nextInt(SCHEMAS.size()));
        return TableModel.generationAfter(model, schema, rows(schema));
    }

    private List<Object[]> rows(TableSchema schema) {
        return random.ints(random.nextInt(4) == 0 ? random.nextInt(KEYS) : random.nextInt(12), 0, KEYS)
                .mapToObj(id -> evolution.row(schema, id))
                .toList();
    }

    private void closeCompactions() {
        Stream.concat(planned.stream(), finished.stream()).forEach(Compaction::close);
        planned.clear();
        finished.clear();
    }

    private void assertAllKeptSnapshots() throws IOException {
        assertCurrent();
        Set<LakeSnapshot> others = new HashSet<>(pinned);
        if (table.state().cold() != null) {
            others.add(table.state().cold());
        }
        for (LakeSnapshot snapshot : others) {
            assertHolds(snapshot, history.get(snapshot.cut()));
        }
    }
}
