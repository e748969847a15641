package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Reply;

/** Queries in KQL, against the same queries as one would write them in SQL. */
final class KqlBenchmark {
    private static final int WARM_UP_ROUNDS = 30;
    private static final int ROUNDS = 60;
    private static final double TARGET = 1.1;

    private KqlBenchmark() {}

    static void run(Bench bench) {
        bench.execute(
                """
                CREATE TABLE logs AS SELECT id::bigint, timestamptz '2031-05-06 00:00Z' + id * interval '100 ms' AS logged,
                  'host-' || id %% 100 AS host, (id * 7919::bigint %% 1000)::int AS millis,
                  (ARRAY['GET /cart ok ', 'POST /pay Failed ', 'GET /item ok '])[id %% 3 + 1] || md5(id::text) AS message
                FROM generate_series(1, %d) id""".formatted(bench.sizes.rows),
                "ALTER TABLE logs ADD PRIMARY KEY (id)",
                "CREATE TABLE hosts AS SELECT 'host-' || id AS host, 'zone-' || id % 4 AS zone FROM generate_series(0, 99) id",
                "ALTER TABLE hosts ADD PRIMARY KEY (host)");
        bench.replicate("ops");
        bench.streamhouse.sql("SYNC ops TO WARM");
        compare(
                bench,
                "Count by host",
                "ops.logs | where millis > 100 | summarize count(), sum(millis) by host | sort by host asc",
                "SELECT host, count(*), sum(millis) FROM ops.logs WHERE millis > 100 GROUP BY 1 ORDER BY 1");
        compare(
                bench,
                "Hourly bins",
                "ops.logs | summarize count(), max(millis) by bin(logged, 1h) | sort by logged asc",
                "SELECT time_bucket(INTERVAL 1 HOUR, logged), count(*), max(millis) FROM ops.logs GROUP BY 1 ORDER BY 1");
        compare(
                bench,
                "A term",
                "ops.logs | where message has 'failed' | count",
                "SELECT count(*) FROM ops.logs WHERE regexp_matches(message, '\\bfailed\\b', 'i')");
        compare(
                bench,
                "Join",
                "ops.logs | join kind=inner ops.hosts on host | summarize sum(millis) by zone | sort by zone asc",
                "SELECT zone, sum(millis) FROM ops.logs JOIN ops.hosts USING (host) GROUP BY 1 ORDER BY 1");
        compare(
                bench,
                "The slowest of an hour",
                "ops.logs | where logged between (datetime(2031-05-06) .. 1h) | top 10 by millis, id | project id, host",
                "SELECT id, host FROM ops.logs WHERE logged BETWEEN '2031-05-06' AND '2031-05-06 01:00:00' ORDER BY millis DESC, id DESC LIMIT 10");
        compare(bench, "One key", "ops.logs | where id == 7", "SELECT * FROM ops.logs WHERE id = 7");
    }

    /** The two take turns, so that both meet the same machine. */
    private static void compare(Bench bench, String name, String kql, String sql) {
        Samples inKql = new Samples();
        Samples inSql = new Samples();
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            Reply translated =
                    (round < 0 ? new Samples() : inKql).time(() -> bench.streamhouse.sql("KQL $$" + kql + "$$"));
            Reply written = (round < 0 ? new Samples() : inSql).time(() -> bench.streamhouse.sql(sql));
            Bench.require(
                    !written.rows().isEmpty() && translated.rows().equals(written.rows()),
                    name + " gave other rows in KQL");
        }
        bench.report.add(name + ", in SQL, p50", inSql.median(), "ms");
        bench.report.addAtMost(name + ", in KQL", inKql.median() / inSql.median(), "times", TARGET);
    }
}
