package io.streamhouse.server.cli;

import static io.streamhouse.server.config.Ports.COUNT;
import static io.streamhouse.server.config.Ports.USUAL_FIRST;

import io.streamhouse.catalog.Durations;
import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.sandbox.Ports;
import io.streamhouse.sandbox.TemporaryDirectory;
import io.streamhouse.server.Platform;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        header = "Replicate a busy shop from a throw-away Postgres, and show it working.",
        description =
                "Finds or fetches PostgreSQL, and removes all its data when it ends. The exit status is 1 if a query ever sees part of a transaction, or if the last totals differ from Postgres's.",
        footerHeading = "%nExamples:%n",
        footer = {"  streamhouse demo", "  streamhouse demo --duration 5m"})
final class DemoCommand implements Callable<Integer> {
    private static final Duration UNATTENDED = Duration.ofSeconds(60);
    private static final Duration BETWEEN_CHECKS = Duration.ofMillis(200);

    private final Console console;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "How long the shop trades, such as 60s or 5m. Default: until Ctrl-C on a terminal, else 60s.")
    private @Nullable String duration;

    DemoCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        Optional<Duration> limit = duration != null
                ? Optional.of(Durations.parse("--duration", duration))
                : console.isTerminal(1) ? Optional.empty() : Optional.of(UNATTENDED);
        StopRequest stop = new StopRequest();
        console.print("Starting a Postgres with a shop in it");
        try (TemporaryDirectory data = new TemporaryDirectory("streamhouse-demo-");
                Shop shop = Shop.open(console::note)) {
            console.print("Starting Streamhouse");
            int port = Ports.areFree(USUAL_FIRST, COUNT) ? USUAL_FIRST : Ports.freeRange(COUNT);
            try (Platform platform = Platform.start(data.path(), port, null)) {
                ServerClient client = new ServerClient(platform.url(), platform.adminToken(), "Run the demo again.");
                shop.startTrading();
                replicate(client, shop);
                DemoAddress address = new DemoAddress(console, platform.url(), platform.adminToken());
                try (address) {
                    stop.startListening();
                    DemoTour tour = new DemoTour(console, client);
                    tour.show(stop);
                    console.print("\nWatch it in the console: " + ConsoleCommand.welcome(console, platform, " --demo"));
                    printNextSteps("Query it from another terminal while it runs:");
                    console.print(limit.map(time -> "Running for " + Durations.format(time) + ". ")
                                    .orElse("") + "Ctrl-C ends the demo.\n");
                    long checks = watch(client, shop, stop, limit);
                    compareWithSource(client, shop, tour, checks);
                }
            }
        }
        printNextSteps(
                "The demo's data is gone. To query it, run " + console.command() + " demo again, and beside it:");
        return 0;
    }

    private void replicate(ServerClient client, Shop shop) {
        console.print("Replicating: CREATE SOURCE " + Shop.NAME + " FROM POSTGRES '"
                + shop.url().replaceFirst(":[^:@]+@", ":***@") + "'");
        client.rows("CREATE SOURCE " + Shop.NAME + " FROM POSTGRES '" + shop.url() + "'");
        CopyWatch progress = CopyWatch.start(client, Shop.NAME, console);
        try (progress) {
            client.rows("SYNC " + Shop.NAME + " TO WARM");
        }
    }

    /** Returns how many times the invariant was checked, and fails as soon as it does not hold. */
    private long watch(ServerClient client, Shop shop, StopRequest stop, Optional<Duration> limit)
            throws InterruptedException {
        DemoBoard board = new DemoBoard(console);
        long started = System.nanoTime();
        long earlierTransactions = shop.transactions();
        for (long checks = 1; ; checks++) {
            Shop.Totals totals = Shop.Totals.read(client);
            Duration elapsed = Duration.ofNanos(System.nanoTime() - started);
            board.show(client, elapsed, shop.transactions() - earlierTransactions, totals, checks);
            if (!totals.balance()) {
                throw wrongAnswer("The invariant broke: " + totals);
            }
            if (limit.filter(time -> elapsed.compareTo(time) >= 0).isPresent() || stop.await(BETWEEN_CHECKS)) {
                return checks;
            }
        }
    }

    private void compareWithSource(ServerClient client, Shop shop, DemoTour tour, long checks)
            throws InterruptedException {
        Shop.Totals source = shop.stopTrading();
        client.rows("SYNC " + Shop.NAME + " TO WARM");
        for (String tier : List.of("hot", "warm")) {
            client.rows("SET tier = '" + tier + "'");
            Shop.Totals replica = Shop.Totals.read(client);
            if (!replica.equals(source)) {
                throw wrongAnswer("The " + tier + " tier ended with " + replica + ", but Postgres with " + source);
            }
        }
        BigDecimal revenue = tour.revenue();
        if (revenue.compareTo(source.ordered()) != 0) {
            throw wrongAnswer("The view ended with a revenue of " + revenue + ", but Postgres with " + source);
        }
        console.print("\nThe invariant held in all " + Figures.count(checks) + " queries. After "
                + Figures.count(shop.transactions())
                + " transactions,\nthe hot tier, the lake and the view have the same totals as Postgres.");
    }

    private static StreamhouseException wrongAnswer(String message) {
        return new StreamhouseException(
                ErrorCode.INTERNAL_ERROR, message, "This is a bug. Please report it with this output.");
    }

    private void printNextSteps(String howToQuery) {
        console.print("\n" + howToQuery + "\n" + """
                  streamhouse sql --demo -e "SELECT * FROM shop.orders ORDER BY id DESC LIMIT 5"
                  streamhouse status --demo

                Point it at your own Postgres, which needs wal_level = logical:
                  streamhouse start      # then, in another terminal:
                  streamhouse sql -e "CREATE SOURCE app FROM POSTGRES 'postgresql://USER:PASSWORD@HOST/DB'"
                """.replace("streamhouse", console.command()));
    }
}
