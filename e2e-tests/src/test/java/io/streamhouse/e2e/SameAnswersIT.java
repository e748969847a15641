package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.sandbox.Program;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every client gets the source's own answers, and none sees half a transaction. */
@Tag("trino")
class SameAnswersIT {
    private static final String BALANCES = """
            SELECT sum(abalance) FROM $source.pgbench_accounts UNION ALL SELECT sum(tbalance) FROM $source.pgbench_tellers
            UNION ALL SELECT sum(bbalance) FROM $source.pgbench_branches""";

    /** Names the query's tables with their schema, and puts the clause after each. */
    private static String reading(String query, String clause) {
        return query.replaceAll("FROM (item|kind)\\b", "FROM \\$source.$1" + clause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg", "paimon"})
    void aTableWithRowsInEveryTier(String lake) {
        try (EveryTier tiers = new EveryTier(lake, EveryTier.FEW)) {
            Map<String, List<List<String>>> expected = new LinkedHashMap<>();
            for (String query : List.of(EveryTier.VALUES, EveryTier.TOTALS, EveryTier.JOIN)) {
                expected.put(reading(query, ""), tiers.expected(query));
            }
            String earlier = reading(EveryTier.JOIN, " FOR SYSTEM_TIME AS OF TIMESTAMP '" + tiers.earlier + "'");
            expected.put(earlier, tiers.earlierJoin);

            SoftAssertions each = new SoftAssertions();
            for (Client client : Client.values()) {
                expected.forEach((query, rows) -> each.assertThatCode(
                                () -> assertThat(client.rows(tiers.replica, query))
                                        .as("%s: %s", client, query)
                                        .containsExactlyElementsOf(rows))
                        .doesNotThrowAnyException());
            }
            each.assertAll();

            // Each tier had rows of its own throughout.
            assertThat(List.of("cold", "warm", "hot"))
                    .map(tier ->
                            tiers.replica.at(tier, "SELECT max(id) FROM item").number())
                    .containsExactly(EveryTier.ROWS + 0L, EveryTier.ROWS + 3L, EveryTier.ROWS + 6L);
        }
    }

    @Test
    void pgbenchIsNeverTornInFlinkOrTrino() {
        try (Replica bank = new Replica()) {
            bank.postgres.run(bank.name, "pgbench", "-iq");
            bank.start("warm = '1s'");
            bank.sql("SYNC $source TO WARM");
            try (Program load = bank.postgres.spawn(bank.name, "pgbench", "-n", "-R", "100", "-T", "900")) {
                assertWhole(bank, Client.TRINO, 10);
                assertWhole(bank, Client.FLINK, 3);
                assertThat(load.isAlive()).as(load.output()).isTrue();
            }
        }
    }

    private static void assertWhole(Replica bank, Client client, int states) {
        Set<List<String>> seen = new HashSet<>();
        Await.until(client + " has seen " + states + " states", () -> {
            List<List<String>> sums = client.rows(bank, BALANCES);
            // Not an assertion, which would be tried again.
            if (sums.size() != 3 || Set.copyOf(sums).size() != 1) {
                throw new IllegalStateException(client + " saw half a transaction: " + sums);
            }
            seen.add(sums.get(0));
            return seen.size() >= states;
        });
    }
}
