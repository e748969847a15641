package io.streamhouse.server.fluss;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PlacementTest {
    private static final Placement.Held WHOLE = new Placement.Held(List.of(0, 1, 2), List.of(0, 1, 2));
    private static final Placement.Held WITHOUT_TWO = new Placement.Held(List.of(0, 1, 2), List.of(0, 1));

    @Test
    void aLostServersTablesAreSharedAmongTheLeastLoaded() {
        assertThat(Placement.mend(Map.of("a", WITHOUT_TWO, "b", WITHOUT_TWO), Set.of(0, 1, 3, 4), Set.of(2), 3)
                        .values())
                .containsExactlyInAnyOrder(List.of(0, 1, 3), List.of(0, 1, 4));
    }

    @Test
    void aServerStaysWhileItIsInSyncOrMayReturnOrNoneCanReplaceIt() {
        assertThat(Placement.mend(Map.of("a", WHOLE), Set.of(0, 1, 3), Set.of(2), 3))
                .isEmpty();
        assertThat(Placement.mend(Map.of("a", WITHOUT_TWO), Set.of(0, 1, 3), Set.of(), 3))
                .isEmpty();
        assertThat(Placement.mend(Map.of("a", WITHOUT_TWO), Set.of(0, 1), Set.of(2), 3))
                .isEmpty();
    }

    @Test
    void aTableWithTooFewGetsOneMoreEachRound() {
        assertThat(Placement.mend(
                        Map.of("a", new Placement.Held(List.of(1), List.of(1))), Set.of(0, 1, 2), Set.of(), 3))
                .containsEntry("a", List.of(1, 0));
    }
}
