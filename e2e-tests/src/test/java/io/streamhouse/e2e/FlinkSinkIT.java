package io.streamhouse.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.net.http.HttpRequest;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code INSERT INTO} through the gateway. */
class FlinkSinkIT {
    private final Streamhouse house = Shared.streamhouse();
    private FlinkJdbc flink;

    @BeforeEach
    void connect() throws SQLException {
        flink = new FlinkJdbc(house);
        house.sql("CREATE SCHEMA sunk");
        flink.execute("USE sunk");
    }

    @AfterEach
    void drop() throws SQLException {
        house.sql("DROP SCHEMA sunk CASCADE");
        flink.close();
    }

    @Test
    void aBatchJobWritesAllItsRowsOrNone() throws SQLException {
        house.sql("""
                CREATE TABLE sunk.t (id INT PRIMARY KEY, v TEXT DEFAULT 'unsaid', n INT NOT NULL);
                INSERT INTO sunk.t VALUES (1, 'kept', 1)""");
        flink.execute("SET 'table.dml-sync' = 'true'", "INSERT INTO t (id, n) VALUES (1, 10), (2, 20)");
        assertThatThrownBy(() -> flink.execute("INSERT INTO t VALUES (3, 'fine', 3), (4, 'bad', CAST(NULL AS INT))"))
                .hasStackTraceContaining("cannot be NULL");
        assertThat(house.sql("FROM sunk.t ORDER BY id").rows())
                .containsExactly(List.of("1", "kept", "10"), List.of("2", "unsaid", "20"));

        flink.execute("INSERT OVERWRITE t SELECT id + 1, v, n FROM t WHERE id = 2");
        assertThat(house.sql("FROM sunk.t").rows()).containsExactly(List.of("3", "unsaid", "20"));
    }

    @Test
    void aStreamingJobThatFailsWritesEachRowOnce() throws SQLException {
        house.sql("""
                CREATE STREAM sunk.numbers (n INT);
                CREATE TABLE sunk.divisors (id INT PRIMARY KEY, d INT);
                CREATE TABLE sunk.log (n INT);
                CREATE TABLE sunk.totals (lane INT PRIMARY KEY, total INT);
                INSERT INTO sunk.divisors VALUES (0, 1), (1, 0);
                INSERT INTO sunk.numbers FROM range(100)""");
        flink.execute(
                "SET 'execution.runtime-mode' = 'streaming'",
                "SET 'execution.checkpointing.interval' = '1h'",
                "SET 'restart-strategy.type' = 'fixed-delay'",
                "SET 'restart-strategy.fixed-delay.attempts' = '1000'");
        String job = flink.rows("""
                        EXECUTE STATEMENT SET BEGIN
                        INSERT INTO log SELECT n / d FROM (SELECT n, n / 199 AS gate, PROCTIME() AS taken FROM numbers) s
                          JOIN divisors FOR SYSTEM_TIME AS OF s.taken ON divisors.id = s.gate;
                        INSERT INTO totals SELECT MOD(n, 2), sum(n) FROM numbers GROUP BY MOD(n, 2);
                        END""").get(0).get(0);
        URI rest = URI.create("http://127.0.0.1:" + (house.url().getPort() + 4) + "/jobs/" + job);
        try {
            awaitRows(100, 2450);
            house.sql("INSERT INTO sunk.numbers FROM range(100, 200)");
            Await.untilAsserted(
                    "the last row has made the job fail",
                    () -> assertThat(house.send(HttpRequest.newBuilder(URI.create(rest + "/exceptions")))
                                    .body())
                            .contains("by zero"));
            house.sql("UPDATE sunk.divisors SET d = 1");
            awaitRows(200, 9900);
        } finally {
            house.send(HttpRequest.newBuilder(rest).method("PATCH", HttpRequest.BodyPublishers.noBody()));
        }
    }

    private void awaitRows(int count, int evenTotal) {
        Await.untilAsserted(
                count + " rows are written",
                () -> assertThat(house.sql(
                                        "SELECT count(*), count(DISTINCT n), (SELECT total FROM sunk.totals WHERE lane = 0) FROM sunk.log")
                                .rows()
                                .toString())
                        .isEqualTo(List.of(List.of(count, count, evenTotal)).toString()));
    }
}
