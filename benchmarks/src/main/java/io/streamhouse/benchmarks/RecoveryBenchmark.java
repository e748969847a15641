package io.streamhouse.benchmarks;

import io.streamhouse.e2e.faults.Fault;
import io.streamhouse.e2e.faults.FaultSuite;
import io.streamhouse.e2e.faults.Recovery;
import java.util.List;

/** How long the cluster takes to be fresh again after each kind of fault, and what its queries notice. */
final class RecoveryBenchmark {
    private static final long SEED = 1;
    /** As the chart installs it. */
    private static final boolean SPARES = true;

    private static final double FRESH_TARGET_SECONDS = 60;

    private RecoveryBenchmark() {}

    static void run(Sizes sizes, Report report) {
        FaultSuite.Result result =
                FaultSuite.run(SEED, Fault.schedule(SEED, List.of(Fault.values()), sizes.faults), SPARES, System.err);
        Bench.require(result.failures().isEmpty(), String.join("; ", result.failures()));
        Recovery.byKind(result.recoveries()).forEach((fault, all) -> {
            String fresh = fault + ": all fresh again, worst of " + all.size();
            double seconds = Recovery.worst(all, Recovery::allFresh).toMillis() / 1000.0;
            if (fault.losesProcess()) {
                report.addAtMost(fresh, seconds, "s", FRESH_TARGET_SECONDS);
            } else {
                report.add(fresh, seconds, "s");
            }
            String failures = fault + ": queries failed, of "
                    + all.stream().mapToLong(Recovery::queries).sum();
            long failed = all.stream().mapToLong(Recovery::failedQueries).sum();
            if (fault.isOfReplicatedRole(SPARES)) {
                report.addAtMost(failures, (double) failed, "", 0);
            } else {
                report.add(failures, (double) failed, "");
            }
            report.add(
                    fault + ": longest wait of a query",
                    Recovery.worst(all, Recovery::longestWait).toMillis() / 1000.0,
                    "s");
        });
    }
}
