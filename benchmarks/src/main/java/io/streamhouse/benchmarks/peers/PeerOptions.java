package io.streamhouse.benchmarks.peers;

import io.streamhouse.benchmarks.Sizes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** What {@code peers} runs. Each list selects, so that a run costs only what is asked. */
public final class PeerOptions {
    enum Measure {
        START,
        COPY,
        DRAIN,
        AGGREGATE,
        LOOKUP,
        TPCH,
        VISIBLE,
        LAKE,
        MEMORY,
        IDLE,
        RESTART
    }

    enum Contender {
        STREAMHOUSE(EnumSet.allOf(Measure.class)),
        STOCK(EnumSet.complementOf(EnumSet.of(Measure.LOOKUP, Measure.TPCH, Measure.LAKE, Measure.RESTART))),
        POSTGRES(EnumSet.of(Measure.COPY, Measure.DRAIN, Measure.AGGREGATE, Measure.LOOKUP, Measure.VISIBLE)),
        PARQUET(EnumSet.of(Measure.AGGREGATE, Measure.TPCH));

        @SuppressWarnings("ImmutableEnumChecker") // Never changed.
        private final Set<Measure> measures;

        Contender(Set<Measure> measures) {
            this.measures = measures;
        }

        boolean takes(Measure measure, Kind kind) {
            return measures.contains(measure)
                    && kind.measures.contains(measure)
                    && (kind != Kind.TABLES || this == STREAMHOUSE);
        }
    }

    /** A kind of workload. */
    enum Kind {
        PGBENCH(EnumSet.complementOf(EnumSet.of(Measure.TPCH, Measure.LAKE))),
        ORDERS(EnumSet.of(Measure.COPY, Measure.DRAIN, Measure.TPCH, Measure.MEMORY)),
        TABLES(EnumSet.of(Measure.LAKE));

        @SuppressWarnings("ImmutableEnumChecker") // Never changed.
        private final Set<Measure> measures;

        Kind(Set<Measure> measures) {
            this.measures = measures;
        }

        /** Accounts, ten million times the scale factor, or tables. */
        long size(Sizes sizes, int times) {
            return (long) times * (this == TABLES ? sizes.tables() : sizes.rows());
        }

        Workload of(long size) {
            return switch (this) {
                case PGBENCH -> new Pgbench(size);
                case ORDERS -> new Orders(size / 1e7);
                case TABLES -> new BusyTables((int) size);
            };
        }
    }

    @Option(names = "--measure", split = ",", paramLabel = "MEASURE", description = "peers: what to measure.")
    List<Measure> measures = new ArrayList<>(List.of(Measure.values()));

    @Option(names = "--system", split = ",", paramLabel = "SYSTEM", description = "peers: what to run.")
    List<Contender> contenders = new ArrayList<>(List.of(Contender.values()));

    @Option(
            names = "--workload",
            split = ",",
            paramLabel = "WORKLOAD",
            description = "peers: the data and its changes.")
    List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));

    @Option(
            names = "--times",
            split = ",",
            description = "peers: 1 for the size that --rows and --tables give, 10 for ten times that.")
    List<Integer> times = new ArrayList<>(List.of(1, 10));

    @Option(
            names = "--window",
            description = "peers: seconds of each measure under load; lake takes twice that, two times.")
    int windowSeconds = 15;

    @Option(names = "--limit", description = "peers: seconds that a baseline gets for a copy, a drain or a query.")
    int limitSeconds = 120;

    @Option(names = "--backlog", description = "peers: changed rows to drain.")
    int backlog = 400_000;

    @Option(names = "--lookups", description = "peers: lookups a second that the 8 clients offer together.")
    int lookups = 400;

    @Option(
            names = "--profile",
            description = "peers: record Streamhouse with JFR in each measure, and print its top costs.")
    boolean profile;

    @Option(names = "--results", description = "peers: the folder of the results, the chart and the profiles.")
    Path results = Path.of("benchmarks/results");

    @Option(names = "--print", description = "peers: measure nothing, and print the results so far.")
    boolean printOnly;

    public boolean areValid() {
        return IntStream.of(windowSeconds, limitSeconds, backlog, lookups).allMatch(size -> size > 0)
                && List.of(1, 10).containsAll(times);
    }

    List<Measure> selected(Contender contender, Kind kind) {
        return Stream.of(Measure.values())
                .filter(measure -> measures.contains(measure) && contender.takes(measure, kind))
                .toList();
    }

    Duration window() {
        return Duration.ofSeconds(windowSeconds);
    }

    Duration limit() {
        return Duration.ofSeconds(limitSeconds);
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
