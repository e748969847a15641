package io.streamhouse.e2e.faults;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What clients saw of one fault. Times run from its beginning.
 *
 * @param lasted until the process was killed or thawed, or the connection mended
 * @param hotFresh until the hot tier was last stale; zero if it never was
 * @param allFresh the same for the last of the tiers, native writes and jobs
 * @param errors how many queries failed with each code, not counting those to a server that the fault took away
 */
public record Recovery(
        Fault fault,
        Duration lasted,
        Duration hotFresh,
        Duration allFresh,
        long queries,
        Map<String, Integer> errors,
        Duration longestWait) {
    public long failedQueries() {
        return errors.values().stream().mapToLong(Integer::longValue).sum();
    }

    /** A table in Markdown, with a row for each kind. */
    static String summary(List<Recovery> recoveries) {
        StringBuilder table = new StringBuilder("""
                | Fault | Times | Lasted, median | Hot fresh again, median | at worst | All fresh again, median | at worst | Queries failed | Longest wait |
                |---|---|---|---|---|---|---|---|---|
                """);
        byKind(recoveries)
                .forEach((fault, all) -> table.append(String.join(
                                " | ",
                                "| " + fault,
                                Integer.toString(all.size()),
                                seconds(median(all, Recovery::lasted)),
                                seconds(median(all, Recovery::hotFresh)),
                                seconds(worst(all, Recovery::hotFresh)),
                                seconds(median(all, Recovery::allFresh)),
                                seconds(worst(all, Recovery::allFresh)),
                                all.stream().mapToLong(Recovery::failedQueries).sum() + " of "
                                        + all.stream()
                                                .mapToLong(Recovery::queries)
                                                .sum(),
                                seconds(worst(all, Recovery::longestWait))))
                        .append(" |\n"));
        return table.toString();
    }

    public static Map<Fault, List<Recovery>> byKind(List<Recovery> recoveries) {
        return recoveries.stream().collect(Collectors.groupingBy(Recovery::fault, TreeMap::new, Collectors.toList()));
    }

    private static Duration median(List<Recovery> recoveries, Function<Recovery, Duration> figure) {
        return recoveries.stream().map(figure).sorted().toList().get(recoveries.size() / 2);
    }

    public static Duration worst(List<Recovery> recoveries, Function<Recovery, Duration> figure) {
        return recoveries.stream().map(figure).max(Comparator.naturalOrder()).orElseThrow();
    }

    static String seconds(Duration duration) {
        return String.format(Locale.ROOT, "%.1f s", duration.toMillis() / 1000.0);
    }

    @Override
    public String toString() {
        return "lasted " + seconds(lasted) + "; hot fresh again after " + seconds(hotFresh) + ", all after "
                + seconds(allFresh) + "; " + failedQueries() + " of " + queries + " queries failed"
                + (errors.isEmpty() ? "" : " " + errors) + "; longest wait " + seconds(longestWait);
    }
}
