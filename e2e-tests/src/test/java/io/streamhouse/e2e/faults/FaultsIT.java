package io.streamhouse.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A few faults by default. docs/faults.md says how to ask for more. */
@Tag("alone")
class FaultsIT {
    private static final String FEW = "kill-leader,kill-tablet,freeze-taskmanager";

    @Test
    void nothingIsLostRepeatedOrTorn() {
        long seed = Long.getLong("streamhouse.faults.seed", 1);
        Integer count = Integer.getInteger("streamhouse.faults.count");
        String names = System.getProperty("streamhouse.faults.kinds", count == null ? FEW : "");
        List<Fault> kinds = names.isEmpty()
                ? List.of(Fault.values())
                : Stream.of(names.split(",")).map(Fault::named).toList();
        List<Fault> schedule = count == null ? kinds : Fault.schedule(seed, kinds, count);

        FaultSuite.Result result =
                FaultSuite.run(seed, schedule, Boolean.getBoolean("streamhouse.faults.spares"), System.out);

        assertThat(result.failures()).isEmpty();
        assertThat(result.recoveries()).extracting(Recovery::fault).isEqualTo(schedule);
    }
}
