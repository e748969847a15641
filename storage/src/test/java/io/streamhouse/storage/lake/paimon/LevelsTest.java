package io.streamhouse.storage.lake.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.storage.row.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class LevelsTest {
    @Property(seed = "4417", tries = 300)
    void ofTwoOverlappingFilesTheNewerIsLowerAndNoneIsAtLevelZero(
            @ForAll long seed, @ForAll @IntRange(max = 200) int count, @ForAll @IntRange(min = 1, max = 255) int keys) {
        Random random = new Random(seed);
        List<Levels.Span> spans = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int first = random.nextInt(keys);
            spans.add(span(first, first + random.nextInt(keys - first), random.nextInt(count)));
        }
        int[] levels = Levels.assign(spans);
        assertThat(Arrays.stream(levels).min().orElse(1)).isPositive();
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < count; j++) {
                Levels.Span one = spans.get(i);
                Levels.Span other = spans.get(j);
                boolean overlap = one.first().compareTo(other.last()) <= 0
                        && other.first().compareTo(one.last()) <= 0;
                if (i != j && overlap && one.sequence() >= other.sequence()) {
                    assertThat(one.sequence() == other.sequence() ? levels[i] != levels[j] : levels[i] < levels[j])
                            .isTrue();
                }
            }
        }
    }

    @Example
    void appendedFilesShareOneLevel() {
        assertThat(Levels.assign(List.of(span(0, 9, 1), span(10, 19, 2), span(20, 29, 3), span(5, 10, 4))))
                .containsExactly(Levels.TOP, Levels.TOP, Levels.TOP, Levels.TOP - 1);
    }

    private static Levels.Span span(int first, int last, long sequence) {
        return new Levels.Span(Key.wrap(new byte[] {(byte) first}), Key.wrap(new byte[] {(byte) last}), sequence);
    }
}
