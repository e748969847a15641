package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Trino;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** In one Trino: our connector on a table that keeps changing, against the Iceberg connector on a compacted copy. */
final class TrinoBenchmark {
    private static final String CHANGING = "house.shop.accounts";
    private static final String COMPACTED = "lake.copy.accounts";
    private static final int WARM_UP_ROUNDS = 15;
    private static final double TARGET = 1.5;

    /** The load moves amounts between the keys 2n - 1 and 2n, so each query's answer never changes. */
    private record Query(
            String name, String text, List<List<@Nullable String>> answer, Samples changing, Samples compacted) {
        Query(Bench bench, String name, String text) {
            this(
                    name,
                    text,
                    bench.postgres.query(Bench.DATABASE, text.formatted("accounts")),
                    new Samples(),
                    new Samples());
        }

        void run(Trino trino, String table, Samples samples) {
            List<List<@Nullable String>> rows = samples.time(() -> trino.query(text.formatted(table)));
            Bench.require(rows.equals(answer), name + " of " + table + " gave " + rows + ", not " + answer);
        }
    }

    private TrinoBenchmark() {}

    static void run(Bench bench) {
        Trino.build();
        int pairs = Math.max(1, bench.sizes.rows / 2);
        bench.createAccounts("accounts", 2L * pairs);
        bench.replicate("shop");
        bench.streamhouse.sql("""
                SYNC shop TO COLD; CREATE SCHEMA copy;
                CREATE TABLE copy.accounts (PRIMARY KEY (id)) WITH (lake = 'iceberg') AS SELECT * FROM shop.accounts ORDER BY id;
                SYNC copy TO COLD""");
        int first = pairs / 2 * 2 + 1;
        List<Query> queries = new ArrayList<>();
        queries.add(new Query(bench, "sum", "SELECT count(*), sum(balance) FROM %s"));
        queries.add(new Query(
                bench, "groups", "SELECT (id + 1) / 2 %% 10, sum(balance), max(note) FROM %s GROUP BY 1 ORDER BY 1"));
        queries.add(new Query(
                bench,
                "key range",
                "SELECT sum(balance), max(note) FROM %s WHERE id BETWEEN " + first + " AND " + (first + 999)));

        try (Trino trino = Trino.start()) {
            trino.attach("house", bench.streamhouse);
            trino.attachIceberg("lake", bench.streamhouse, "default");
            Random random = new Random(1);
            for (int round = 0; round < WARM_UP_ROUNDS; round++) {
                bench.execute(transfer(random, pairs));
                for (Query query : queries) {
                    query.run(trino, CHANGING, new Samples());
                    query.run(trino, COMPACTED, new Samples());
                }
            }
            // In turns, so that both share the machine with the same load.
            CompletableFuture<Double> load =
                    SteadyLoad.start(bench, bench.sizes.rate, number -> transfer(random, pairs));
            while (!load.isDone()) {
                for (Query query : queries) {
                    query.run(trino, CHANGING, query.changing());
                    query.run(trino, COMPACTED, query.compacted());
                }
            }
            bench.report.add("load, of two rows each", load.join(), "transactions/s");
            bench.execute(transfer(random, pairs));
            bench.streamhouse.sql("SYNC shop");
            new Query(bench, "checksum", Bench.summary("").replace("%", "%%") + "%s")
                    .run(trino, CHANGING, new Samples());
        }
        for (Query query : queries) {
            double changing = query.changing().median();
            double compacted = query.compacted().median();
            bench.report.add(
                    query.name() + ", changing table, median of "
                            + query.changing().count(),
                    changing,
                    "ms");
            bench.report.add(query.name() + ", Iceberg connector on the compacted copy", compacted, "ms");
            bench.report.addAtMost(
                    query.name() + ", the first against the second", changing / compacted, "times", TARGET);
        }
    }

    private static String transfer(Random random, int pairs) {
        long even = 2L * (1 + random.nextInt(pairs));
        return "UPDATE accounts SET balance = balance + 1 - 2 * (id % 2) WHERE id IN (" + (even - 1) + ", " + even
                + ")";
    }
}
