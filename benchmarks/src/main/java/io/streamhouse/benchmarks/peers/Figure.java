package io.streamhouse.benchmarks.peers;

/** What is saved of a measure. The names are part of the results file. */
enum Figure {
    VISIBLE("Commit to query, p99", "ms"),
    VISIBLE_MEDIAN("Commit to query, p50", "ms"),
    LAKE("Commit to lake, p99", "ms"),
    LAKE_AT_FIRST("Commit to lake, p99, just started", "ms"),
    COPY("First copy", "rows/s"),
    COPY_TO_LAKE("First copy, into the lake", "rows/s"),
    DRAIN("Drain", "rows/s"),
    AGGREGATE("Aggregate, p50", "ms"),
    TPCH("TPC-H, geometric mean", "ms"),
    LOOKUP("Lookup, p99", "ms"),
    LOOKUP_MEDIAN("Lookup, p50", "ms"),
    LOOKUP_FLAT_OUT("Lookup flat out, p99", "ms"),
    LOOKUP_RATE("Lookups flat out", "1/s"),
    START("Start", "s"),
    RESTART("Back after kill -9", "s"),
    IDLE("Idle CPU", "cores"),
    MEMORY("Peak resident memory", "MiB");

    final String label;
    final String unit;

    Figure(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }
}
