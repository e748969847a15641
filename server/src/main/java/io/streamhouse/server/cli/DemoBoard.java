package io.streamhouse.server.cli;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The demo's figures: drawn in place on a terminal, and a line every few seconds elsewhere. */
final class DemoBoard {
    private static final long SECONDS_BETWEEN_LINES = 2;

    private final Console console;
    private final LiveLines live;
    private long nextLineSeconds;

    DemoBoard(Console console) {
        this.console = console;
        this.live = new LiveLines(new PrintWriter(console.out()));
    }

    void show(ServerClient client, Duration elapsed, long transactions, Shop.Totals totals, long checks) {
        boolean redraw = console.canRedraw(1);
        if (!redraw && totals.balance() && elapsed.toSeconds() < nextLineSeconds) {
            return;
        }
        nextLineSeconds = elapsed.toSeconds() + SECONDS_BETWEEN_LINES;
        List<Row> tiers = client.rows(
                "SELECT tier, max(lag_ms) AS lag_ms, min(sla_ms) AS sla_ms, bool_and(met) AS met FROM sys.freshness WHERE schema_name = '"
                        + Shop.NAME + "' GROUP BY tier ORDER BY list_position(['hot', 'warm', 'cold'], tier)");
        String clock = String.format(Locale.ROOT, "%d:%02d", elapsed.toMinutes(), elapsed.toSecondsPart());
        String verdict = totals.balance() ? "held in all " + Figures.count(checks) + " queries" : "BROKEN";
        if (redraw) {
            live.draw(List.of(
                    "Postgres   " + Figures.count(transactions) + " transactions in " + clock + "; Streamhouse has "
                            + Figures.count(totals.orders()) + " orders",
                    "Money      ordered " + money(totals.ordered())
                            + (totals.ordered().compareTo(totals.paid()) == 0 ? " = " : " != ") + "paid "
                            + money(totals.paid()),
                    "Stock      received " + Figures.count(totals.received())
                            + (totals.received() == totals.sold() + totals.onHand() ? " = " : " != ") + "sold "
                            + Figures.count(totals.sold()) + " + on hand " + Figures.count(totals.onHand()),
                    "Invariant  both sums, over three changing tables: " + verdict,
                    "Lag / SLA  "
                            + tiers.stream()
                                    .map(tier -> String.format(Locale.ROOT, "%-20s", lag(tier)))
                                    .collect(Collectors.joining("  "))
                                    .strip()));
        } else {
            console.print(clock + "  " + Figures.count(totals.orders()) + " orders, ordered " + money(totals.ordered())
                    + ", paid " + money(totals.paid()) + " | "
                    + tiers.stream().map(DemoBoard::lag).collect(Collectors.joining(", ")) + " | invariant " + verdict);
        }
    }

    private static String lag(Row tier) {
        return tier.text("tier") + " " + Figures.lag(tier);
    }

    private static String money(BigDecimal amount) {
        return String.format(Locale.ROOT, "$%,.2f", amount);
    }
}
