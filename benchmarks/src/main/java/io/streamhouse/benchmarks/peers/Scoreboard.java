package io.streamhouse.benchmarks.peers;

import io.streamhouse.benchmarks.Report;
import io.streamhouse.benchmarks.Sizes;
import io.streamhouse.benchmarks.peers.PeerOptions.Contender;
import io.streamhouse.benchmarks.peers.PeerOptions.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The saved figures side by side, each against its targets. */
final class Scoreboard {
    /** "The same memory" allows for a collector that sizes its heap by the moment. */
    private static final double SAME_MEMORY = 1.1;

    private static final List<Target> TARGETS = List.of(
            Target.atMost(Figure.VISIBLE, 250),
            Target.atMost(Figure.LAKE, 5_000),
            Target.atMost(Figure.LAKE_AT_FIRST, 5_000),
            new Target(Figure.COPY, Contender.STOCK, true, 3),
            new Target(Figure.COPY, Contender.POSTGRES, true, 0.5),
            new Target(Figure.DRAIN, Contender.STOCK, true, 1.5),
            new Target(Figure.DRAIN, Contender.POSTGRES, true, 0.7),
            new Target(Figure.AGGREGATE, Contender.STOCK, true, 20),
            new Target(Figure.AGGREGATE, Contender.PARQUET, false, 1.5),
            new Target(Figure.TPCH, Contender.PARQUET, false, 2),
            Target.atMost(Figure.LOOKUP, 20),
            Target.atMost(Figure.START, 15),
            Target.atMost(Figure.RESTART, 30),
            Target.atMost(Figure.IDLE, 0.1),
            Target.atMost(Figure.MEMORY, 3_072));

    /** With a baseline it bounds our speed from below, or our time from above, as a multiple of the baseline's. */
    private record Target(Figure figure, @Nullable Contender baseline, boolean atLeast, double bound) {
        static Target atMost(Figure figure, double bound) {
            return new Target(figure, null, false, bound);
        }
    }

    /** {@code margin} is how many times better than its target a result is: below 1, it is missed. */
    record Score(String label, double margin) {}

    private final Map<Results.Key, Results.Result> results;
    private final Sizes sizes;
    private final List<List<String>> rows = new ArrayList<>();
    private final List<Score> scores = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private final Set<Target> unjudged = new LinkedHashSet<>(TARGETS);

    Scoreboard(Map<Results.Key, Results.Result> results, Sizes sizes) {
        this.results = results;
        this.sizes = sizes;
        rows.add(List.of("Workload", "Measure", "Streamhouse", "Stock", "Postgres", "Parquet", "Ratio", "Target", ""));
        for (Kind kind : Kind.values()) {
            for (int times : List.of(1, 10)) {
                Stream.of(Figure.values()).forEach(figure -> add(kind, times, figure));
            }
            Stream.of(Figure.COPY, Figure.AGGREGATE, Figure.TPCH, Figure.MEMORY)
                    .forEach(figure -> addGrowth(kind, figure));
        }
    }

    private Optional<Results.Result> find(Kind kind, int times, Contender contender, Figure figure) {
        return Optional.ofNullable(
                results.get(new Results.Key(kind, kind.size(sizes, times), Results.system(contender, sizes), figure)));
    }

    private String name(Kind kind, int times) {
        double size = (double) kind.size(sizes, times);
        return switch (kind) {
            case PGBENCH -> "pgbench " + Report.figure(size / 1e6, "") + "M";
            case ORDERS -> "orders SF " + Report.figure(size / 1e7, "");
            case TABLES -> Report.figure(size, "tables");
        };
    }

    private void add(Kind kind, int times, Figure figure) {
        if (Stream.of(Contender.values())
                .allMatch(contender -> find(kind, times, contender, figure).isEmpty())) {
            return;
        }
        List<String> cells = new ArrayList<>(List.of(name(kind, times), figure.label + " (" + figure.unit + ")"));
        Stream.of(Contender.values())
                .forEach(contender -> cells.add(
                        find(kind, times, contender, figure).map(this::cell).orElse("")));
        // Ten times the tables is reported, and has no target.
        List<Target> targets = TARGETS.stream()
                .filter(target -> target.figure == figure && (kind != Kind.TABLES || times == 1))
                .toList();
        if (targets.isEmpty()) {
            row(cells, "", "", "");
        }
        for (Target target : targets) {
            judge(kind, times, target, cells);
            Collections.fill(cells, "");
        }
    }

    private String cell(Results.Result result) {
        if (result.warning().isEmpty()) {
            return Report.figure(result.value(), "");
        }
        if (!warnings.contains(result.warning())) {
            warnings.add(result.warning());
        }
        return Report.figure(result.value(), "[" + (warnings.indexOf(result.warning()) + 1) + "]");
    }

    private void judge(Kind kind, int times, Target target, List<String> cells) {
        Contender baseline = target.baseline;
        Optional<Double> achieved =
                find(kind, times, Contender.STREAMHOUSE, target.figure).map(Results.Result::value);
        String unit = target.figure.unit;
        if (baseline != null) {
            boolean timeToSpeed = target.atLeast && unit.equals("ms");
            achieved = achieved.flatMap(ours -> find(kind, times, baseline, target.figure)
                    .map(theirs -> timeToSpeed ? theirs.value() / ours : ours / theirs.value()));
            unit = "x " + PeerOptions.word(baseline) + "'s " + (target.atLeast ? "speed" : "time");
        }
        String bound = (target.atLeast ? ">= " : "<= ") + Report.figure(target.bound, unit);
        if (achieved.isEmpty()) {
            row(cells, "", bound, "not measured");
            return;
        }
        unjudged.remove(target);
        double value = achieved.get();
        score(
                cells,
                name(kind, times) + ": " + target.figure.label,
                baseline == null ? "" : Report.figure(value, ""),
                bound,
                target.atLeast ? value / target.bound : target.bound / value);
    }

    private void addGrowth(Kind kind, Figure figure) {
        Optional<Results.Result> usual = find(kind, 1, Contender.STREAMHOUSE, figure);
        Optional<Results.Result> large = find(kind, 10, Contender.STREAMHOUSE, figure);
        if (usual.isPresent() && large.isPresent()) {
            double ratio = large.get().value() / usual.get().value();
            double growth = figure == Figure.COPY ? 10 / ratio : ratio;
            double bound = figure == Figure.MEMORY ? SAME_MEMORY : 11;
            String name = PeerOptions.word(kind) + ", 10 x";
            score(
                    List.of(name, figure.label, "", "", "", ""),
                    name + ": " + figure.label,
                    Report.figure(growth, ""),
                    "<= " + Report.figure(bound, figure == Figure.MEMORY ? "x the memory" : "x the time"),
                    bound / growth);
        }
    }

    private void score(List<String> cells, String label, String ratio, String bound, double margin) {
        row(cells, ratio, bound, margin >= 1 ? "met" : "MISSED");
        scores.add(new Score(label + " " + bound, margin));
    }

    private void row(List<String> cells, String... more) {
        rows.add(Stream.concat(cells.stream(), Stream.of(more)).toList());
    }

    List<Score> scores() {
        return scores;
    }

    String text() {
        StringBuilder text =
                new StringBuilder("\n" + Report.machine() + "; " + sizes.firstLake() + "\n\n" + Report.table(rows));
        for (int index = 0; index < warnings.size(); index++) {
            text.append("[")
                    .append(index + 1)
                    .append("] ")
                    .append(warnings.get(index))
                    .append("\n");
        }
        if (!unjudged.isEmpty()) {
            text.append(unjudged.stream()
                    .map(target -> target.figure.label)
                    .distinct()
                    .collect(Collectors.joining("; ", "Targets without results: ", "\n")));
        }
        return text.toString();
    }
}
