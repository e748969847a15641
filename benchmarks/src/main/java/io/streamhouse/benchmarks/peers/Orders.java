package io.streamhouse.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.sandbox.Postgres;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/** TPC-H's tables. Each transaction replaces an order by a new one, and raises the price of another. */
record Orders(double scale) implements Workload {
    /** dbgen draws its comments from 300 MB of text, which takes longer to make than all the rows. */
    private static final int TEXT_BYTES = 8 << 20;

    private static final String CHANGE = """
            CREATE FUNCTION change(n bigint) RETURNS int LANGUAGE plpgsql AS $$
            DECLARE
              last constant bigint := %d; amount numeric := 1 + mod(n, 100); changes int := 5; head orders; line lineitem;
            BEGIN
              SELECT * INTO head FROM orders WHERE o_orderkey >= mod(n * 2654435761, last) ORDER BY o_orderkey LIMIT 1;
              DELETE FROM orders WHERE o_orderkey = head.o_orderkey;
              FOR line IN DELETE FROM lineitem WHERE l_orderkey = head.o_orderkey RETURNING * LOOP
                line.l_orderkey := last + n;
                line.l_shipdate := line.l_shipdate + 7;
                line.l_receiptdate := line.l_receiptdate + 7;
                INSERT INTO lineitem VALUES (line.*);
                changes := changes + 2;
              END LOOP;
              head.o_orderkey := last + n;
              head.o_orderdate := head.o_orderdate + 7;
              INSERT INTO orders VALUES (head.*);

              SELECT * INTO head FROM orders WHERE o_orderkey >= mod(n * 2246822519, last) ORDER BY o_orderkey LIMIT 1;
              UPDATE lineitem SET l_extendedprice = l_extendedprice + amount WHERE l_orderkey = head.o_orderkey AND l_linenumber = 1;
              UPDATE orders SET o_totalprice = o_totalprice + amount WHERE o_orderkey = head.o_orderkey;
              UPDATE customer SET c_acctbal = c_acctbal - amount WHERE c_custkey = head.o_custkey;
              RETURN changes;
            END $$""";

    @Override
    public void create(Postgres postgres, String database) {
        Distributions words = Distributions.getDefaultDistributions();
        TextPool text = new TextPool(TEXT_BYTES, words);
        try (JdbcSession session = JdbcSession.to(postgres, database)) {
            fill(
                    session,
                    TpchTable.LINE_ITEM,
                    "l_orderkey, l_linenumber",
                    new LineItemGenerator(scale, 1, 1, words, text));
            fill(session, TpchTable.ORDERS, "o_orderkey", new OrderGenerator(scale, 1, 1, words, text));
            fill(
                    session,
                    TpchTable.PART_SUPPLIER,
                    "ps_partkey, ps_suppkey",
                    new PartSupplierGenerator(scale, 1, 1, text));
            fill(session, TpchTable.PART, "p_partkey", new PartGenerator(scale, 1, 1, words, text));
            fill(session, TpchTable.CUSTOMER, "c_custkey", new CustomerGenerator(scale, 1, 1, words, text));
            fill(session, TpchTable.SUPPLIER, "s_suppkey", new SupplierGenerator(scale, 1, 1, words, text));
            fill(session, TpchTable.NATION, "n_nationkey", new NationGenerator(words, text));
            fill(session, TpchTable.REGION, "r_regionkey", new RegionGenerator(words, text));
            session.rows(CHANGE.formatted(session.number("SELECT max(o_orderkey) FROM orders")));
        }
    }

    private static <E extends TpchEntity> void fill(
            JdbcSession session, TpchTable<E> table, String key, Iterable<E> rows) {
        String name = table.getTableName();
        List<TpchColumn<E>> columns = table.getColumns();
        session.rows(columns.stream()
                .map(column -> column.getColumnName() + " " + type(column) + " NOT NULL")
                .collect(Collectors.joining(", ", "BEGIN; CREATE TABLE " + name + " (", ")")));
        try (Writer out = new BufferedWriter(new OutputStreamWriter(
                new PGCopyOutputStream(
                        session.connection().unwrap(PGConnection.class), "COPY " + name + " FROM STDIN (FREEZE)"),
                UTF_8))) {
            for (E row : rows) {
                for (int index = 0; index < columns.size(); index++) {
                    out.write(value(columns.get(index), row));
                    out.write(index + 1 < columns.size() ? '\t' : '\n');
                }
            }
        } catch (IOException | SQLException e) {
            throw new IllegalStateException("Could not fill " + name, e);
        }
        session.rows("ALTER TABLE " + name + " ADD PRIMARY KEY (" + key + "); ANALYZE " + name + "; COMMIT");
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "bigint";
            case INTEGER -> "integer";
            case DATE -> "date";
            case DOUBLE -> "numeric(15, 2)";
            case VARCHAR -> "varchar";
        };
    }

    private static <E extends TpchEntity> String value(TpchColumn<E> column, E row) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> Long.toString(column.getIdentifier(row));
            case INTEGER -> Integer.toString(column.getInteger(row));
            case DATE -> LocalDate.ofEpochDay(column.getDate(row)).toString();
            case DOUBLE ->
                BigDecimal.valueOf(Math.round(column.getDouble(row) * 100), 2).toString();
            case VARCHAR -> column.getString(row);
        };
    }

    @Override
    public Load load(Source source, int rate) {
        return Load.ofChanges(source, Math.max(1, rate / 5));
    }

    @Override
    public String invariant() {
        return """
                SELECT o.n, l.n, o.price - l.price, o.price + c.balance, o.keys - l.keys
                FROM (SELECT count(*) AS n, sum(o_totalprice) AS price, sum(o_orderkey) AS keys FROM orders) o,
                  (SELECT count(*) AS n, sum(l_extendedprice) AS price, sum(l_orderkey) FILTER (WHERE l_linenumber = 1) AS keys FROM lineitem) l,
                  (SELECT sum(c_acctbal) AS balance FROM customer) c""";
    }

    /** The 22 queries, as the generator's library has them. */
    static List<String> queries() {
        return IntStream.rangeClosed(1, 22).mapToObj(Orders::query).toList();
    }

    private static String query(int number) {
        try (InputStream text = requireNonNull(TpchTable.class.getResourceAsStream("queries/q" + number + ".sql"))) {
            return new String(text.readAllBytes(), UTF_8)
                    .replaceAll("--.*", "")
                    .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
                    // Query 11 leaves the order of equal values open.
                    .replace("value DESC", "value DESC, ps_partkey")
                    .replace(";", "")
                    .strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
