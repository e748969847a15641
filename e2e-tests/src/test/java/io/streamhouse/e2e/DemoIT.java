package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Program;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DemoIT {
    private static final Duration LIMIT = Duration.ofMinutes(20);

    @Test
    void holdsItsInvariantAndPrintsCommandsThatWorkAsPasted() {
        try (Program demo = Distribution.spawn(Map.of(), List.of("demo", "--duration", "1h"))) {
            demo.awaitReady(() -> demo.output().split("invariant held", -1).length > 3, LIMIT);
            List<String> commands = demo.output()
                    .lines()
                    .filter(line -> line.contains("--demo") && !line.contains("console"))
                    .toList();
            assertThat(commands).hasSize(2);
            assertThat(Distribution.paste(commands.get(0)).out())
                    .contains("placed_at")
                    .hasLineCount(7);
            assertThat(Distribution.paste(commands.get(1)).out()).contains("shop.payments");

            demo.signal("TERM");

            assertThat(demo.finish(LIMIT))
                    .contains(
                            "the same totals as Postgres",
                            "revenue",
                            "orders_then | orders_now",
                            "Watch it in the console",
                            "your own Postgres")
                    .doesNotContain("BROKEN", "\033", "\tat ");
            assertThat(Distribution.paste(commands.get(0)).err()).contains("No demo is running");
        }
    }
}
