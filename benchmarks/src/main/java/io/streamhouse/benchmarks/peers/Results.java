package io.streamhouse.benchmarks.peers;

import io.streamhouse.benchmarks.Report;
import io.streamhouse.benchmarks.Sizes;
import io.streamhouse.benchmarks.peers.PeerOptions.Contender;
import io.streamhouse.benchmarks.peers.PeerOptions.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The file that each figure is added to as it comes, so that separate runs add up. docs/benchmarks.md has its format. */
final class Results {
    private static final String HEADER = "streamhouse peers 1";
    private static final String CHECK = "ANSWERS";

    private final Path file;

    record Key(Kind kind, long size, String system, Figure figure) {}

    record Result(double value, String warning) {}

    Results(Path directory) {
        file = directory.resolve("results.tsv");
        try {
            Files.createDirectories(directory);
            if (!Files.exists(file)) {
                Files.writeString(file, HEADER + "\n");
            }
            if (!Files.readString(file).startsWith(HEADER + "\n")) {
                throw new IllegalStateException(file + " is not in format 1. Name another folder with --results.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String system(Contender contender, Sizes sizes) {
        return PeerOptions.word(contender) + (contender == Contender.STREAMHOUSE ? "-" + sizes.firstLake() : "");
    }

    Entry entry(Kind kind, long size, String system, boolean profiled) {
        return new Entry(List.of(Instant.now().toString(), kind.name(), Long.toString(size), system), profiled);
    }

    /** The lines of one trial. */
    final class Entry {
        private final List<String> trial;
        private final boolean profiled;
        private final long started = System.nanoTime();

        private Entry(List<String> trial, boolean profiled) {
            this.trial = trial;
            this.profiled = profiled;
        }

        String name() {
            return String.join("-", trial.subList(1, 3)).toLowerCase(Locale.ROOT);
        }

        void save(Figure figure, double value, String warning) {
            append(figure.name(), value, profiled ? joined(warning, "under the profiler") : warning);
            say(figure.label + ": " + Report.figure(value, figure.unit)
                    + (warning.isEmpty() ? "" : " (" + warning + ")"));
        }

        void saveCheck(boolean right) {
            append(CHECK, right ? 1 : 0, "");
            say(right ? "The answers are right" : "An answer is WRONG");
        }

        private void say(String text) {
            System.err.printf(Locale.ROOT, "  %4.0f s  %s%n", (System.nanoTime() - started) / 1e9, text);
        }

        private void append(String figure, double value, String warning) {
            try {
                Files.writeString(
                        file,
                        String.join("\t", trial) + "\t" + figure + "\t" + value + "\t" + warning + "\n",
                        StandardOpenOption.APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** The latest of each figure. A trial with a wrong answer withdraws its figures, and leaves no older ones in their place. */
    Map<Key, Result> read() {
        List<List<String>> lines;
        try (Stream<String> text = Files.lines(file)) {
            lines = text.skip(1).map(line -> List.of(line.split("\t", -1))).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<List<String>, Boolean> checks = new HashMap<>();
        lines.stream()
                .filter(line -> line.get(4).equals(CHECK))
                .forEach(line -> checks.put(line.subList(0, 4), Double.parseDouble(line.get(5)) == 1));
        Map<Key, Result> results = new HashMap<>();
        for (List<String> line : lines) {
            if (!line.get(4).equals(CHECK)) {
                Key key = new Key(
                        Kind.valueOf(line.get(1)),
                        Long.parseLong(line.get(2)),
                        line.get(3),
                        Figure.valueOf(line.get(4)));
                Boolean right = checks.get(line.subList(0, 4));
                if (right == null || right) {
                    results.put(
                            key,
                            new Result(
                                    Double.parseDouble(line.get(5)),
                                    right == null ? joined(line.get(6), "answers not checked") : line.get(6)));
                } else {
                    results.remove(key);
                }
            }
        }
        return results;
    }

    private static String joined(String first, String second) {
        return first.isEmpty() ? second : first + "; " + second;
    }
}
