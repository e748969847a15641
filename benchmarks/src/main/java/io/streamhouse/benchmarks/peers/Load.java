package io.streamhouse.benchmarks.peers;

import io.streamhouse.benchmarks.Report;
import io.streamhouse.sandbox.Program;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Transactions that pgbench offers at a fixed rate, whatever the measured system does. */
record Load(Program pgbench, int offered) implements AutoCloseable {
    private static final Pattern REACHED = Pattern.compile("tps = ([\\d.]+)");

    static Load start(Source source, int rate, String argument) {
        return new Load(
                source.postgres.spawn(
                        source.database,
                        "pgbench",
                        "--no-vacuum",
                        "--protocol=prepared",
                        "--random-seed=1",
                        "--time=86400",
                        "--rate=" + rate,
                        argument),
                rate);
    }

    /** The workload's numbered transactions, in order. */
    static Load ofChanges(Source source, int rate) {
        return start(
                source, rate, "--file=" + source.postgres.write("changes.sql", "SELECT change(nextval('numbers'));\n"));
    }

    /** Rows for {@link Visibility}. */
    static Load ofProbes(Source source, int rate) {
        return start(
                source,
                rate,
                "--file=" + source.postgres.write("probes.sql", "INSERT INTO probe VALUES (nextval('numbers'));\n"));
    }

    /** Stops, and gives a warning if the source could not keep the rate, or else nothing. */
    String stop() {
        // pgbench takes this signal for the end of its time.
        pgbench.signal("ALRM");
        Matcher line = REACHED.matcher(pgbench.finish(Duration.ofMinutes(1)));
        double reached = line.find() ? Double.parseDouble(line.group(1)) : 0;
        return reached < 0.9 * offered ? "the source reached " + Report.figure(reached, "tx/s") + " of " + offered : "";
    }

    @Override
    public void close() {
        pgbench.close();
    }
}
