package io.streamhouse.benchmarks;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The figures of a run, printed as they come and as one Markdown table at the end. */
public final class Report {
    private final List<List<String>> rows =
            new ArrayList<>(List.of(List.of("Benchmark", "Measure", "Value", "Target")));
    private final Deque<String> scope = new ArrayDeque<>();
    private boolean failed;

    /** Runs a named part. If it fails, its figures are withdrawn and the run goes on. */
    public void attempt(String name, Runnable part) {
        int before = rows.size();
        scope.addLast(name);
        try {
            System.err.println("Running " + String.join(", ", scope));
            part.run();
        } catch (RuntimeException | AssertionError e) {
            failed = true;
            e.printStackTrace(System.err);
            rows.subList(before, rows.size()).clear();
            row("FAILED", e.toString().lines().findFirst().orElse(""), "");
        } finally {
            scope.removeLast();
        }
    }

    void add(String measure, double value, String unit) {
        row(measure, figure(value, unit), "");
    }

    void addAtMost(String measure, double value, String unit, double target) {
        row(measure, figure(value, unit), "at most " + figure(target, unit) + (value <= target ? ": met" : ": MISSED"));
    }

    void addAtLeast(String measure, double value, String unit, double target) {
        row(
                measure,
                figure(value, unit),
                "at least " + figure(target, unit) + (value >= target ? ": met" : ": MISSED"));
    }

    public static String figure(double value, String unit) {
        return (String.format(
                                Locale.ROOT,
                                value >= 100 || value == Math.rint(value) ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f",
                                value)
                        + " " + unit)
                .strip();
    }

    void row(String measure, String value, String target) {
        rows.add(List.of(String.join(", ", scope), measure, value, target));
        System.err.println("  " + measure + ": " + value);
    }

    boolean hasFailures() {
        return failed;
    }

    void print(Sizes sizes) {
        if (rows.size() > 1) {
            System.out.print("\n" + machine() + "; " + sizes + "\n\n" + table(rows));
        }
    }

    public static String machine() {
        return Runtime.getRuntime().availableProcessors() + " cores, " + System.getProperty("os.name") + " "
                + System.getProperty("os.arch") + ", Java " + System.getProperty("java.version");
    }

    /** In Markdown. The first row is the heading. */
    public static String table(List<List<String>> rows) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> Math.min(70, row.get(column).length()))
                        .max()
                        .orElseThrow())
                .toArray();
        List<List<String>> lines = new ArrayList<>(rows);
        lines.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        return lines.stream()
                .map(line -> IntStream.range(0, widths.length)
                        .mapToObj(column -> line.get(column)
                                + " "
                                        .repeat(Math.max(
                                                0,
                                                widths[column]
                                                        - line.get(column).length())))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }
}
