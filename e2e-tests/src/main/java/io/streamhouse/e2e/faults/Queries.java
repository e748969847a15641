package io.streamhouse.e2e.faults;

import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Counts the queries of one fault's time, but for those to a server that the fault itself has taken away. */
final class Queries {
    /** @param errors how many failed with each code */
    record Tally(long asked, Duration longestWait, Map<String, Integer> errors) {
        long failed() {
            return errors.values().stream().mapToLong(Integer::longValue).sum();
        }
    }

    private final Map<String, Integer> errors = new TreeMap<>();
    private Predicate<String> excused = server -> false;
    private long sinceNanos = System.nanoTime();
    private long asked;
    private long longestNanos;
    private long answeredInAll;

    synchronized void restart(Predicate<String> excusedServers) {
        excused = excusedServers;
        sinceNanos = System.nanoTime();
        asked = 0;
        longestNanos = 0;
        errors.clear();
    }

    synchronized void ended(String server, long sentNanos, @Nullable String error) {
        if (error == null) {
            answeredInAll++;
        }
        if (!excused.test(server)) {
            asked++;
            longestNanos = Math.max(longestNanos, System.nanoTime() - Math.max(sentNanos, sinceNanos));
            if (error != null) {
                errors.merge(error, 1, Integer::sum);
            }
        }
    }

    synchronized Tally tally() {
        return new Tally(asked, Duration.ofNanos(longestNanos), new TreeMap<>(errors));
    }

    synchronized long answeredInAll() {
        return answeredInAll;
    }
}
