package io.streamhouse.server.fluss;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class CommonLogTest {
    private static final Arbitrary<List<Integer>> SIZES =
            Arbitraries.integers().between(1, 3).list().ofMaxSize(4);

    @Provide
    Arbitrary<List<Integer>> sizes() {
        return SIZES;
    }

    private static List<CommonLog.Batch> append(List<CommonLog.Batch> log, List<Integer> sizes, long author) {
        List<CommonLog.Batch> longer = new ArrayList<>(log);
        sizes.forEach(size -> longer.add(new CommonLog.Batch(end(longer), end(longer) + size, 0, author)));
        return longer;
    }

    private static long end(List<CommonLog.Batch> log) {
        return log.isEmpty() ? 0 : log.get(log.size() - 1).end();
    }

    private static CommonLog.Log trimmed(List<CommonLog.Batch> log, int batches) {
        List<CommonLog.Batch> kept = log.subList(Math.min(batches, log.size()), log.size());
        return new CommonLog.Log(
                kept.isEmpty() ? end(log) : kept.get(0).start(),
                end(log),
                offset -> kept.stream()
                        .filter(batch -> batch.start() <= offset && offset < batch.end())
                        .findFirst()
                        .orElseThrow());
    }

    @Property(seed = "1", tries = 2000)
    void aFollowerKeepsWhatItSharesOrElseBeginsAnew(
            @ForAll("sizes") List<Integer> shared,
            @ForAll("sizes") List<Integer> own,
            @ForAll("sizes") List<Integer> led,
            @ForAll @IntRange(max = 4) int followerTrimmed,
            @ForAll @IntRange(max = 6) int leaderTrimmed) {
        List<CommonLog.Batch> common = append(List.of(), shared, 0);
        CommonLog.Log follower = trimmed(append(common, own, 1), Math.min(followerTrimmed, common.size()));
        CommonLog.Log leader = trimmed(append(common, led, 2), leaderTrimmed);

        long end = CommonLog.end(follower, leader);

        assertThat(end).isBetween(follower.start(), follower.end());
        if (end >= leader.start() || end(common) > leader.start()) {
            assertThat(end).isEqualTo(end(common));
        }
    }
}
