package io.streamhouse.benchmarks.peers;

import io.streamhouse.sandbox.Postgres;

/** pgbench's own tables and transaction. Its history gets a key. */
record Pgbench(long size) implements Workload {
    static final String AGGREGATE = "SELECT count(*), sum(abalance), max(abalance) FROM pgbench_accounts";
    static final String LOOKUP = "SELECT aid, abalance FROM pgbench_accounts WHERE aid = ";
    private static final int ACCOUNTS_PER_BRANCH = 100_000;

    private long branches() {
        return Math.max(1, size / ACCOUNTS_PER_BRANCH);
    }

    long accounts() {
        return branches() * ACCOUNTS_PER_BRANCH;
    }

    @Override
    public void create(Postgres postgres, String database) {
        postgres.run(database, "pgbench", "--initialize", "--quiet", "--scale=" + branches());
        postgres.execute(
                database,
                "ALTER TABLE pgbench_history ADD id bigserial PRIMARY KEY",
                // The stock stack cannot read a table that never had a row.
                "INSERT INTO pgbench_history VALUES (1, 1, 1, 0, now())",
                """
                CREATE FUNCTION change(n bigint) RETURNS int LANGUAGE plpgsql AS $$
                DECLARE
                  account int := 1 + mod(n * 2654435761, %d); teller int := 1 + mod(n * 7, %d); branch int := 1 + mod(n, %d);
                  amount int := (1 + mod(n, 5000)) * (1 - 2 * mod(n / 7, 2));
                BEGIN
                  UPDATE pgbench_accounts SET abalance = abalance + amount WHERE aid = account;
                  UPDATE pgbench_tellers SET tbalance = tbalance + amount WHERE tid = teller;
                  UPDATE pgbench_branches SET bbalance = bbalance + amount WHERE bid = branch;
                  INSERT INTO pgbench_history VALUES (teller, branch, account, amount, now());
                  RETURN 4;
                END $$""".formatted(accounts(), 10 * branches(), branches()));
    }

    @Override
    public Load load(Source source, int rate) {
        return Load.start(source, rate, "--client=4");
    }

    @Override
    public String invariant() {
        return "SELECT (SELECT sum(abalance) FROM pgbench_accounts) - (SELECT sum(bbalance) FROM pgbench_branches)";
    }
}
