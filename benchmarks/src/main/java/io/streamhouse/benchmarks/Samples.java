package io.streamhouse.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Times in milliseconds. */
public final class Samples {
    private final List<Double> millis = new ArrayList<>();

    public synchronized void add(double sample) {
        millis.add(sample);
    }

    public <T> T time(Supplier<T> action) {
        long started = System.nanoTime();
        T result = action.get();
        add((System.nanoTime() - started) / 1e6);
        return result;
    }

    public int count() {
        return millis.size();
    }

    public double median() {
        return percentile(50);
    }

    /** By nearest rank, so it is always a time that was seen. */
    public double percentile(int percent) {
        if (millis.isEmpty()) {
            throw new AssertionError("Nothing was measured");
        }
        return millis.stream().sorted().toList().get((millis.size() * percent + 99) / 100 - 1);
    }
}
