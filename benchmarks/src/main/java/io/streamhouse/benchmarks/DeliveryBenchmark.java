package io.streamhouse.benchmarks;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import org.apache.arrow.flight.CallOption;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;

/** How fast a client gets every row of a table, over Flight SQL and over the Postgres protocol. */
final class DeliveryBenchmark {
    private static final String QUERY = "SELECT * FROM shop.accounts";
    private static final int ROUNDS = 3;
    private static final double FLIGHT_TARGET = 2_000_000;

    private DeliveryBenchmark() {}

    static void run(Bench bench) {
        bench.createAccounts("accounts", bench.sizes.rows);
        bench.replicate("shop");
        bench.streamhouse.sql("SYNC shop TO WARM");
        double flight = rate(bench, () -> overFlight(bench));
        bench.report.row(
                "Flight SQL, best of " + ROUNDS,
                Report.figure(flight, "rows/s"),
                "at least " + Report.figure(FLIGHT_TARGET, "rows/s")
                        + (flight >= FLIGHT_TARGET ? ": met" : ": MISSED"));
        bench.report.add("Postgres protocol, best of " + ROUNDS, rate(bench, () -> overPostgres(bench)), "rows/s");
    }

    /** The read connects, and gives the sum of the keys. */
    private static double rate(Bench bench, Callable<Long> read) {
        long rows = bench.sizes.rows;
        double best = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long started = System.nanoTime();
            try {
                Bench.require(read.call() == rows * (rows + 1) / 2, "Rows are missing or wrong");
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            best = Math.max(best, rows / LargeTransactionBenchmark.seconds(started));
        }
        return best;
    }

    @SuppressWarnings("try") // Arrow's classes may be interrupted as they close.
    private static long overFlight(Bench bench) throws Exception {
        long sum = 0;
        try (RootAllocator allocator = new RootAllocator();
                FlightClient client = FlightClient.builder(
                                allocator,
                                Location.forGrpcInsecure(
                                        "127.0.0.1", bench.streamhouse.url().getPort() + 2))
                        .build()) {
            CallOption token = client.authenticateBasicToken("admin", bench.streamhouse.token())
                    .orElseThrow();
            try (FlightStream stream = client.getStream(
                    new FlightSqlClient(client)
                            .execute(QUERY, token)
                            .getEndpoints()
                            .get(0)
                            .getTicket(),
                    token)) {
                while (stream.next()) {
                    BigIntVector keys = (BigIntVector) stream.getRoot().getVector(0);
                    for (int row = 0; row < keys.getValueCount(); row++) {
                        sum += keys.get(row);
                    }
                }
            }
        }
        return sum;
    }

    private static long overPostgres(Bench bench) throws SQLException {
        long sum = 0;
        try (Connection connection = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:"
                                + (bench.streamhouse.url().getPort() + 1) + "/default?defaultRowFetchSize=10000",
                        "admin",
                        bench.streamhouse.token());
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            try (ResultSet result = statement.executeQuery(QUERY)) {
                while (result.next()) {
                    sum += result.getLong(1);
                }
            }
        }
        return sum;
    }
}
