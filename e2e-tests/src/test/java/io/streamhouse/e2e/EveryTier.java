package io.streamhouse.e2e;

import java.util.List;

/** A replica whose table {@code item} has a column of every type, and rows in the cold, the warm and the hot tier. */
final class EveryTier implements AutoCloseable {
    /** More than one row group holds. */
    static final int ROWS = 70_000;

    static final int FEW = 2_000;
    /** Of each tier some rows, and one of NULLs. Lists are read by their elements, since each client prints a whole one in its own way. */
    static final String VALUES = """
            SELECT id, flag, small, big, r, d, price, wide, name, content, code, born, alarm, seen, paid, counts[1], counts[2], tags[1],
              codes[2], alarms[1], paids[1], paids[2], prices[1], borns[1]
            FROM item WHERE id < 12 OR id >= 69995 ORDER BY id""";

    static final String TOTALS =
            "SELECT count(*), count(name), sum(big), sum(price), min(name), max(born), min(seen), max(paid) FROM item";
    static final String JOIN = """
            SELECT k.label, count(*), sum(i.big), max(i.born), count(DISTINCT i.flag)
            FROM (SELECT * FROM item) i JOIN (SELECT * FROM kind) k ON i.kind = k.id
            WHERE i.price > 1.5 GROUP BY k.label ORDER BY k.label""";
    private static final String FILL = """
            INSERT INTO item SELECT g, g %% 7, g %% 2 = 0, g %% 30000, g * 1000003::bigint,
              CASE g WHEN 1 THEN 'NaN' WHEN 2 THEN '-0' ELSE g %% 100 / 4.0::real END,
              CASE g WHEN 1 THEN 'NaN' WHEN 2 THEN '-0' WHEN 3 THEN '-Infinity' ELSE g / 7.0::float8 END,
              g / 100.0 - 5, g * 100000000000000000000.0000000001, 'né' || g, int4send(g), md5(g::text)::uuid,
              date '1969-12-25' + g, time '00:00' + g * interval '1.000001 s', timestamp '1969-12-31 23:55' + g * interval '61.000001 s',
              timestamptz '1969-12-31 23:55Z' + g * interval '61.000001 s', ARRAY[g, NULL], ARRAY['a' || g %% 5, 'b'],
              ARRAY[NULL, md5((g %% 9)::text)::uuid], ARRAY[time '09:30:00.000125'], ARRAY[timestamptz '2031-05-06 10:15:00.000001Z', NULL],
              ARRAY[g %% 3 + 0.25], ARRAY[date '2031-05-06']
            FROM generate_series(%d, %d) g""";

    final Replica replica = new Replica("""
            CREATE TABLE item (id int PRIMARY KEY, kind int, flag boolean, small smallint, big bigint, r real, d float8, price numeric(9,2),
              wide numeric(38,10), name text, content bytea, code uuid, born date, alarm time, seen timestamp, paid timestamptz, counts int[],
              tags text[], codes uuid[], alarms time[], paids timestamptz[], prices numeric(5,2)[], borns date[]);
            CREATE TABLE kind (id int PRIMARY KEY, label text); INSERT INTO kind SELECT g, 'kind ' || g FROM generate_series(0, 6) g""", "INSERT INTO item (id) VALUES (0)");
    /** A time between the cold rows and the warm ones, in UTC. */
    final String earlier;

    final List<List<String>> earlierTotals;
    final List<List<String>> earlierJoin;
    final List<List<String>> warmTotals;

    /** The cold tier has the keys up to {@code first} and the last hundred up to {@link #ROWS}. */
    EveryTier(String lake, int first) {
        replica.write(FILL.formatted(1, ROWS) + " WHERE g <= " + first + " OR g > " + (ROWS - 100));
        replica.start("lake = '" + lake + "'", "warm = '1h'");
        replica.sql("SYNC $source TO COLD");
        earlier = replica.inSource("SELECT clock_timestamp() AT TIME ZONE 'UTC'")
                .get(0)
                .get(0);
        earlierTotals = expected(TOTALS);
        earlierJoin = expected(JOIN);
        replica.write(
                "UPDATE item SET big = -big, name = 'warm' WHERE id % 97 = 4; DELETE FROM item WHERE id % 1009 = 5;"
                        + FILL.formatted(ROWS + 1, ROWS + 3));
        replica.sql("SYNC $source TO WARM; ALTER TIERING PAUSE");
        warmTotals = expected(TOTALS);
        replica.write(
                "UPDATE item SET big = big + 1, name = 'hot', kind = 3 WHERE id % 89 = 6 OR id = 70001; DELETE FROM item WHERE id % 1013 = 7 OR id = 70002;"
                        + "UPDATE kind SET label = 'changed' WHERE id = 3;" + FILL.formatted(ROWS + 4, ROWS + 6));
        replica.sql("SYNC $source");
    }

    /** What the source itself answers. */
    List<List<String>> expected(String query) {
        return Notation.of(replica.inSource(query));
    }

    @Override
    public void close() {
        replica.close();
    }
}
