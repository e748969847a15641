package io.streamhouse.catalog.service.freshness;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The recent lag of one tier of one table, in fixed memory. */
public final class LagSeries {
    /** One minute of samples. A breach is counted in the minute in which it began. */
    public record Minute(long startMicros, long maxLagMillis, long breaches) {}

    static final int SAMPLES = 600;
    static final int MINUTES = 60;
    private static final int SAMPLES_PER_SPAN = 10;

    /** What one of the {@link #recentPeaks} covers. */
    public static final long SPAN_MILLIS = SAMPLES_PER_SPAN * Freshness.PERIOD.toMillis();

    private static final long MINUTE_MICROS = TimeUnit.MINUTES.toMicros(1);

    private final int[] samples = new int[SAMPLES];
    private final Deque<Minute> minutes = new ArrayDeque<>();
    private long taken;
    private long breaches;
    private boolean breached;

    synchronized void add(long nowMicros, long lagMillis, long slaMillis) {
        samples[(int) (taken++ % SAMPLES)] = (int) Math.min(lagMillis, Integer.MAX_VALUE);
        int began = lagMillis > slaMillis && !breached ? 1 : 0;
        breached = lagMillis > slaMillis;
        breaches += began;
        long start = nowMicros - Math.floorMod(nowMicros, MINUTE_MICROS);
        Minute present = !minutes.isEmpty() && minutes.getLast().startMicros() == start
                ? minutes.removeLast()
                : new Minute(start, 0, 0);
        minutes.addLast(new Minute(start, Math.max(present.maxLagMillis(), lagMillis), present.breaches() + began));
        if (minutes.size() > MINUTES) {
            minutes.removeFirst();
        }
    }

    /** Null before the first sample. */
    public synchronized @Nullable Long p99Millis() {
        if (taken == 0) {
            return null;
        }
        int[] sorted = Arrays.copyOf(samples, (int) Math.min(taken, SAMPLES));
        Arrays.sort(sorted);
        return (long) sorted[(int) Math.ceil(sorted.length * 0.99) - 1];
    }

    /** The greatest lag of each recent span, oldest first. The last span is still under way, and the others never change. */
    public synchronized List<Long> recentPeaks() {
        List<Long> peaks = new ArrayList<>();
        long spans = (taken + SAMPLES_PER_SPAN - 1) / SAMPLES_PER_SPAN;
        for (long span = Math.max(0, spans - SAMPLES / SAMPLES_PER_SPAN); span < spans; span++) {
            long peak = 0;
            for (long sample = span * SAMPLES_PER_SPAN;
                    sample < Math.min(taken, (span + 1) * SAMPLES_PER_SPAN);
                    sample++) {
                peak = Math.max(peak, samples[(int) (sample % SAMPLES)]);
            }
            peaks.add(peak);
        }
        return peaks;
    }

    /** How often the lag has gone from within the SLA to beyond it, since the server started. */
    public synchronized long breaches() {
        return breaches;
    }

    public synchronized List<Minute> minutes() {
        return List.copyOf(minutes);
    }
}
