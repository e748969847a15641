package io.streamhouse.benchmarks;

import static java.util.Objects.requireNonNull;

import io.streamhouse.e2e.Reply;

/** What a row filter and a mask cost, against the same query with both written in by hand. */
final class PolicyBenchmark {
    private static final String FILTER = "balance < 500";
    private static final String BY_HAND =
            "(SELECT id, balance, '***' || right(note, 2) AS note FROM shop.accounts WHERE " + FILTER + ")";
    private static final int WARM_UP_ROUNDS = 100;
    private static final int ROUNDS = 200;
    private static final double TARGET = 1.1;

    private PolicyBenchmark() {}

    static void run(Bench bench) {
        bench.createAccounts("accounts", bench.sizes.rows);
        bench.replicate("shop");
        String token = requireNonNull(
                bench.streamhouse.sql("CREATE USER reader").column("token").get(0));
        bench.streamhouse.sql(
                "GRANT SELECT ON shop.accounts TO reader; CREATE ROW FILTER few ON shop.accounts FOR reader USING ("
                        + FILTER
                        + "); ALTER TABLE shop.accounts CLASSIFY note AS pii; CREATE MASK stars ON pii FOR reader USING '***' || right(value, 2);"
                        + " SYNC shop TO WARM");
        compare(
                bench,
                token,
                "Aggregate by the masked column",
                "SELECT note, count(*), sum(balance) FROM %s GROUP BY 1 ORDER BY 1");
        compare(bench, token, "Sum", "SELECT sum(id) FROM %s");
        compare(bench, token, "A range of 100 keys", "SELECT * FROM %s WHERE id BETWEEN 1000 AND 1099 ORDER BY id");
    }

    /** The two take turns, so that both meet the same machine. */
    private static void compare(Bench bench, String token, String name, String query) {
        Samples byPolicy = new Samples();
        Samples byHand = new Samples();
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            Reply shown = (round < 0 ? new Samples() : byPolicy)
                    .time(() -> bench.streamhouse.sqlAs(token, query.formatted("shop.accounts")));
            Reply written =
                    (round < 0 ? new Samples() : byHand).time(() -> bench.streamhouse.sql(query.formatted(BY_HAND)));
            Bench.require(shown.rows().equals(written.rows()), name + " gave other rows under the policy");
        }
        bench.report.add(name + ", by hand, p50", byHand.median(), "ms");
        bench.report.addAtMost(name + ", under the policy", byPolicy.median() / byHand.median(), "times", TARGET);
    }
}
