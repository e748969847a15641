package io.streamhouse.benchmarks.peers;

import io.streamhouse.sandbox.Postgres;
import java.util.List;
import java.util.stream.IntStream;

/** Many small tables. Each transaction adds a row to the next table in turn, and updates three of its first rows. */
record BusyTables(int count) implements Workload {
    private static final int FIRST_ROWS = 1_000;
    private static final int WATCHED = 10;

    @Override
    public void create(Postgres postgres, String database) {
        postgres.execute(
                database,
                IntStream.range(0, count)
                        .mapToObj(number ->
                                "CREATE TABLE t" + number + " (id bigint PRIMARY KEY, balance bigint); INSERT INTO t"
                                        + number + " SELECT -id, 0 FROM generate_series(1, " + FIRST_ROWS + ") id")
                        .toArray(String[]::new));
        postgres.execute(database, """
                CREATE FUNCTION change(n bigint) RETURNS int LANGUAGE plpgsql AS $$
                DECLARE name text := 't' || mod(n, %d); first bigint := -1 - mod(n * 2654435761, 997);
                BEGIN
                  EXECUTE 'INSERT INTO ' || name || ' VALUES ($1, -3)' USING n;
                  EXECUTE 'UPDATE ' || name || ' SET balance = balance + 1 WHERE id BETWEEN $1 - 2 AND $1' USING first;
                  RETURN 4;
                END $$""".formatted(count));
    }

    @Override
    public Load load(Source source, int rate) {
        return Load.ofChanges(source, Math.min(rate, 2 * count));
    }

    @Override
    public String invariant() {
        return "SELECT sum(balance) FROM t0";
    }

    /** Reading every table all the time would itself be most of the load. */
    List<String> watched() {
        int step = Math.max(1, count / WATCHED);
        return IntStream.iterate(step - 1, number -> number < count, number -> number + step)
                .mapToObj(number -> "t" + number)
                .toList();
    }
}
