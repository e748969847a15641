package io.streamhouse.server.cli;

import java.math.BigDecimal;
import java.time.Duration;

/** Shows a view, a reflex and the past on the demo's shop, each as a statement and its result. */
final class DemoTour {
    private static final Duration FIRING_LIMIT = Duration.ofSeconds(30);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(200);

    private final Console console;
    private final ServerClient client;

    DemoTour(Console console, ServerClient client) {
        this.console = console;
        this.client = client.another();
    }

    /** Leaves the view and the reflex running. */
    void show(StopRequest stop) throws InterruptedException {
        String earlier = client.rows("SELECT strftime(now(), '%Y-%m-%d %H:%M:%S.%g') AS time")
                .get(0)
                .text("time");
        client.rows("CREATE SCHEMA reports");

        console.print("\nA view is kept equal to its query:");
        run("""
                CREATE MATERIALIZED VIEW reports.sales AS
                  SELECT p.name AS product, sum(o.total) AS revenue
                  FROM shop.orders o JOIN shop.products p ON p.id = o.product_id GROUP BY ALL""");
        run("SELECT * FROM reports.sales ORDER BY revenue DESC LIMIT 3");

        console.print("\nA reflex acts on changes as they arrive:");
        run("""
                CREATE REFLEX large_order ON shop.orders WHEN quantity >= 4 AND status = 'paid'
                  THEN INSERT INTO reports.large_orders""");
        awaitFiring(stop);
        run("SELECT fired_at, id, quantity, total FROM reports.large_orders ORDER BY fired_at DESC LIMIT 3");

        console.print("\nEvery table remembers:");
        run("""
                SELECT (SELECT count(*) FROM shop.orders FOR SYSTEM_TIME AS OF '%s') AS orders_then,
                  (SELECT count(*) FROM shop.orders) AS orders_now""".formatted(earlier));
    }

    /** All revenue in the view, once it has caught up with its tables. */
    BigDecimal revenue() {
        client.rows("REFRESH MATERIALIZED VIEW reports.sales");
        return new BigDecimal(client.rows("SELECT sum(revenue) AS revenue FROM reports.sales")
                .get(0)
                .text("revenue"));
    }

    private void awaitFiring(StopRequest stop) throws InterruptedException {
        long deadline = System.nanoTime() + FIRING_LIMIT.toNanos();
        while (client.rows("SELECT id FROM reports.large_orders LIMIT 1").isEmpty() && System.nanoTime() < deadline) {
            if (stop.await(BETWEEN_LOOKS)) {
                return;
            }
        }
    }

    private void run(String statement) {
        console.print(("> " + statement.replace("\n", "\n  ") + ";").indent(2).stripTrailing());
        client.execute(statement, new TableFormat(line -> console.print("    " + line)));
    }
}
