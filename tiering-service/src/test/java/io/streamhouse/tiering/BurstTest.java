package io.streamhouse.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BurstTest {
    @Test
    void compactionWaitsForACalmButNotForEver() {
        Burst burst = new Burst();
        assertThat(burst.overAt()).isNegative();

        burst.largeCommitEnded(1_000);
        assertThat(burst.overAt()).isEqualTo(6_000);
        for (long now = 2_000; now <= 100_000; now += 1_000) {
            burst.largeCommitEnded(now);
        }
        assertThat(burst.overAt()).isEqualTo(61_000);

        burst.largeCommitEnded(200_000);
        assertThat(burst.overAt()).isEqualTo(205_000);
    }
}
