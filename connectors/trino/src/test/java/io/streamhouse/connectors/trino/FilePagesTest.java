package io.streamhouse.connectors.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.engine.FileSplit;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

class FilePagesTest {
    private static final int ROWS = 300;

    @Property(tries = 300, seed = "1")
    void pagesHaveTheRowsThatAreNotDeletedWhateverIsSkipped(
            @ForAll long seed, @ForAll @IntRange(max = 100) int percentDeleted) {
        Random random = new Random(seed);
        // Across the border of two of the bitmap's containers.
        int start = (1 << 16) - ROWS / 2;
        RoaringBitmap deleted = RoaringBitmap.bitmapOf(IntStream.range(start, start + ROWS)
                .filter(row -> random.nextInt(100) < percentDeleted)
                .toArray());
        PeekableIntIterator iterator = deleted.getIntIterator();
        for (int next = start; next < start + ROWS; ) {
            int first = next + (random.nextBoolean() ? 0 : random.nextInt(20));
            int count = 1 + random.nextInt(20);
            int[] expected = IntStream.range(0, count)
                    .filter(place -> !deleted.contains(first + place))
                    .toArray();
            assertThat(FilePages.live(iterator, first, count)).isEqualTo(expected.length == count ? null : expected);
            next = first + count;
        }
    }

    @Property(tries = 300, seed = "1")
    void partsHoldEachByteOfTheFileOnce(
            @ForAll @LongRange(min = 1, max = 100_000) long bytes,
            @ForAll @LongRange(min = 100, max = 200_000) long splitBytes) {
        long covered = 0;
        for (FilePart part :
                FilePart.of(new FileSplit("file", bytes, 1, new byte[0], List.of()), List.of(), splitBytes)) {
            assertThat(part.start()).isEqualTo(covered).isLessThan(bytes);
            assertThat(part.length()).isBetween(1L, splitBytes);
            covered += part.length();
        }
        assertThat(covered).isGreaterThanOrEqualTo(bytes);
    }
}
