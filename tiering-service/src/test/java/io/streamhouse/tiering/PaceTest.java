package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class PaceTest {
    private static final Duration SLA = Duration.ofSeconds(5);

    /** A table that never stops changing, whose commits take up to the given time and may queue as long. */
    @Property(tries = 100, seed = "20310506")
    void keepsTheSlaWithoutCommittingNeedlessly(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 1_000) int slowest) {
        Random random = new Random(seed);
        Pace pace = new Pace();
        long lakeAt = 0;
        long now = 0;
        for (int commit = 0; commit < 50; commit++) {
            now = Math.max(now, pace.due(now, now - lakeAt, SLA, slowest)) + random.nextInt(slowest);
            long cutAt = now - random.nextInt(250);
            long took = 1 + random.nextInt(slowest);
            now += took;
            assertThat(now - lakeAt).as("the lag").isLessThan(SLA.toMillis());
            assertThat(cutAt - lakeAt).as("the interval").isGreaterThan(slowest < 100 ? 3_000 : 1_400);
            pace.advanced(cutAt, took);
            lakeAt = cutAt;
        }
    }

    @Example
    void aSourceThatIsItselfBehindDoesNotCauseCommitsBackToBack() {
        Pace pace = new Pace();
        pace.advanced(10_000, 20);
        assertThat(pace.due(10_100, 600_000, SLA, 0)).isBetween(12_000L, 15_000L);
    }

    @Example
    void aBudgetLetsABurstThroughAndThenHoldsWorkToItsShare() {
        Budget budget = new Budget(0.25);
        budget.spend(0, 1_000);
        assertThat(budget.notBefore()).isLessThan(1_000);
        long now = 1_000;
        for (int run = 0; run < 1_000; run++) {
            now = Math.max(now, budget.notBefore()) + 1_000;
            budget.spend(now - 1_000, now);
        }
        assertThat(1_000_000.0 / now).isBetween(0.25, 0.26);
    }
}
