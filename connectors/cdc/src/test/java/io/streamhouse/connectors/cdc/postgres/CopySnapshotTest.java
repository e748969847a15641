package io.streamhouse.connectors.cdc.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.connectors.cdc.postgres.log.Message;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class CopySnapshotTest {
    @Property(seed = "9")
    void seesWhatHadEndedAlsoWhereIdsWrapAround(
            @ForAll @IntRange(min = -5, max = 5) int nearWrap, @ForAll @IntRange(min = -9, max = 9) int distance) {
        long firstUnseen = (3L << 32) + nearWrap;
        CopySnapshot snapshot = CopySnapshot.parse(
                "%d:%d:%d,%d".formatted(firstUnseen - 7, firstUnseen, firstUnseen - 7, firstUnseen - 2), 100, 0);
        int id = (int) (firstUnseen + distance);

        assertThat(snapshot.saw(new Message.Begin(99, 0, id, new byte[0])))
                .isEqualTo(distance < 0 && distance != -7 && distance != -2);
        assertThat(snapshot.saw(new Message.Begin(100, 0, id, new byte[0]))).isFalse();
    }
}
