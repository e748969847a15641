package io.streamhouse.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sandbox.Postgres;
import io.streamhouse.sandbox.SandboxException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The demo's source: a Postgres with a shop in it, and its customers. */
final class Shop implements AutoCloseable {
    static final String NAME = "shop";
    /** Reads the same in Postgres and in Streamhouse, once the tables' schema is filled in. */
    private static final String TOTALS = """
            SELECT * FROM
              (SELECT count(*) AS orders, sum(total) AS ordered, sum(quantity) AS sold FROM SCHEMA.orders) o,
              (SELECT sum(amount) AS paid FROM SCHEMA.payments) p,
              (SELECT sum(received) AS received, sum(on_hand) AS on_hand FROM SCHEMA.stock) s
            """;

    private static final long PAUSE_MILLIS = 10;

    private final Postgres postgres;
    private final AtomicLong transactions = new AtomicLong();
    private final Thread customers = new Thread(this::trade, "customers");
    private volatile boolean trading = true;
    private volatile @Nullable Exception failure;

    /** The sums over three tables at one moment. */
    record Totals(long orders, BigDecimal ordered, long sold, BigDecimal paid, long received, long onHand) {
        static Totals of(List<? extends @Nullable String> values) {
            List<BigDecimal> numbers = values.stream()
                    .map(value -> value == null || value.isEmpty()
                            ? BigDecimal.ZERO
                            : new BigDecimal(value).stripTrailingZeros())
                    .toList();
            return new Totals(
                    numbers.get(0).longValueExact(),
                    numbers.get(1),
                    numbers.get(2).longValueExact(),
                    numbers.get(3),
                    numbers.get(4).longValueExact(),
                    numbers.get(5).longValueExact());
        }

        static Totals read(ServerClient client) {
            return of(client.rows(TOTALS.replace("SCHEMA", NAME)).get(0).cells().values().stream()
                    .map(Cell::text)
                    .toList());
        }

        /** False for any part of a transaction. */
        boolean balance() {
            return ordered.compareTo(paid) == 0 && received == sold + onHand;
        }
    }

    private Shop(Postgres postgres) {
        this.postgres = postgres;
    }

    static Shop open(Consumer<String> progress) throws IOException {
        Shop shop = new Shop(Postgres.start(progress));
        try (InputStream script = requireNonNull(Shop.class.getResourceAsStream("shop.sql"))) {
            shop.postgres.createDatabase(NAME);
            shop.postgres.execute(NAME, new String(script.readAllBytes(), UTF_8));
        } catch (IOException | RuntimeException e) {
            shop.close();
            throw e;
        }
        return shop;
    }

    String url() {
        return postgres.url(NAME);
    }

    void startTrading() {
        customers.start();
    }

    private void trade() {
        try (Connection connection = postgres.connect(NAME);
                Statement statement = connection.createStatement()) {
            while (trading) {
                statement.execute("SELECT trade()");
                transactions.incrementAndGet();
                Thread.sleep(PAUSE_MILLIS);
            }
        } catch (SQLException | InterruptedException e) {
            failure = e;
        }
    }

    /** How many have committed. Fails if the customers have given up. */
    long transactions() {
        Exception cause = failure;
        if (cause != null) {
            throw new SandboxException("The demo's Postgres failed: " + StreamhouseException.describe(cause), cause);
        }
        return transactions.get();
    }

    /** Stops the customers, and gives the totals that Postgres is left with. */
    Totals stopTrading() throws InterruptedException {
        trading = false;
        customers.join();
        return Totals.of(
                postgres.query(NAME, TOTALS.replace("SCHEMA", "public")).get(0));
    }

    @Override
    public void close() {
        trading = false;
        postgres.close();
    }
}
