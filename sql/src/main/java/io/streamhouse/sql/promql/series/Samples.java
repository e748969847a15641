package io.streamhouse.sql.promql.series;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * A series' samples in order of time, which is in milliseconds. A stale marker has the value {@link Series#ABSENT}.
 *
 * @param dropsName as for a {@link Series}
 */
@SuppressWarnings("ArrayRecordComponent") // Nobody changes the arrays.
public record Samples(Labels labels, boolean dropsName, long[] times, double[] values) {
    /** The starts of the years 1 and 10000, between which stored samples lie. */
    public static final long EARLIEST = -62_135_596_800_000L;

    public static final long LATEST = 253_402_300_800_000L;

    private static final int MOST_RUNS = 32;

    /** Takes samples in any order. One that is given twice counts once, and two values for one time are refused. */
    public static Samples sorted(Labels labels, long[] times, double[] values) {
        // They mostly come in a few sorted runs, from different files and threads, which hardly overlap.
        List<int[]> runs = new ArrayList<>();
        for (int at = 1, start = 0; at <= times.length && runs.size() <= MOST_RUNS; at++) {
            if (at == times.length || times[at] <= times[at - 1]) {
                runs.add(new int[] {start, at});
                start = at;
            }
        }
        if (runs.size() <= 1) {
            return new Samples(labels, false, times, values);
        }
        if (runs.size() > MOST_RUNS) {
            return placed(labels, times, values);
        }
        Samples merged = new Samples(labels, false, new long[times.length], new double[times.length]);
        runs.sort(Comparator.comparingLong(run -> times[run[0]]));
        for (int done = 0; !runs.isEmpty(); ) {
            int[] first = runs.remove(0);
            long next = runs.isEmpty() ? Long.MAX_VALUE : times[runs.get(0)[0]];
            if (times[first[0]] == next) {
                return placed(labels, times, values);
            }
            for (; first[0] < first[1] && times[first[0]] < next; first[0]++) {
                merged.times[done] = times[first[0]];
                merged.values[done++] = values[first[0]];
            }
            if (first[0] < first[1]) {
                runs.add(first);
                runs.sort(Comparator.comparingLong(run -> times[run[0]]));
            }
        }
        return merged;
    }

    private static Samples placed(Labels labels, long[] times, double[] values) {
        long[] ordered = times.clone();
        Arrays.sort(ordered);
        int count = 0;
        for (long time : ordered) {
            if (count == 0 || ordered[count - 1] != time) {
                ordered[count++] = time;
            }
        }
        double[] placed = new double[count];
        BitSet filled = new BitSet(count);
        for (int at = 0; at < times.length; at++) {
            int place = Arrays.binarySearch(ordered, 0, count, times[at]);
            if (filled.get(place)
                    && Double.doubleToRawLongBits(placed[place]) != Double.doubleToRawLongBits(values[at])) {
                throw Refusals.failed(
                        "The series " + Refusals.shown(labels) + " has two values at "
                                + Instant.ofEpochMilli(times[at]),
                        "A series has one value in a millisecond. Declare a label that tells the rows apart; a mask may be hiding one.");
            }
            filled.set(place);
            placed[place] = values[at];
        }
        return new Samples(labels, false, Arrays.copyOf(ordered, count), placed);
    }

    public int size() {
        return times.length;
    }

    public Samples withoutMarkers() {
        int markers = 0;
        for (double value : values) {
            markers += Series.isAbsent(value) ? 1 : 0;
        }
        if (markers == 0) {
            return this;
        }
        Samples kept = new Samples(labels, dropsName, new long[size() - markers], new double[size() - markers]);
        for (int from = 0, to = 0; from < size(); from++) {
            if (!Series.isAbsent(values[from])) {
                kept.times[to] = times[from];
                kept.values[to++] = values[from];
            }
        }
        return kept;
    }
}
