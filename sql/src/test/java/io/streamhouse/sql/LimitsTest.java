package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.read.Principal;
import io.streamhouse.catalog.table.Generation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class LimitsTest {
    private static final String ENDLESS = "SELECT count(*) FROM range(1000000000000000) t(i) WHERE hash(i) = 1";

    /** Gives rows at once, and then none for ever. */
    private static final String STALLS = "SELECT i FROM range(1000000000000000) t(i) WHERE i < 1000000 OR hash(i) = 1";

    @TempDir
    Path directory;

    @Test
    void stopsAQueryAtTheTimeLimitBeforeOrAfterItsFirstRow() throws Exception {
        try (House house = new House(directory, SqlLimits.DEFAULT.withQueryTime(Duration.ofMillis(700)))) {
            assertThat(house.failure(ENDLESS).code()).isEqualTo(ErrorCode.QUERY_TIMEOUT);
            assertThat(house.failure(STALLS + "; SELECT 1").code()).isEqualTo(ErrorCode.QUERY_TIMEOUT);
        }
    }

    @Test
    void aFailureAfterTheFirstRowsIsNotTakenForTheEnd() throws Exception {
        try (House house = new House(directory, SqlLimits.DEFAULT.withConcurrency(1, 4))) {
            try (Answer answer = house.open("SELECT if(i < 600000, i, error('too far')) FROM range(700000) t(i)")) {
                assertThat(answer.result().next()).containsExactly(0L);
                assertThatThrownBy(() -> House.rows(answer.result())).hasMessage("too far");
            }
            assertThat(house.rows("SELECT 1")).containsExactly("[1]");
        }
    }

    @Test
    void spillsWhatItCanAndRefusesWhatItCannot() throws Exception {
        try (House house = new House(directory, SqlLimits.DEFAULT.withSpace(48L << 20, 1L << 30))) {
            Generation table = house.generation(1, "id INTEGER", "text VARCHAR");
            String text = "x".repeat(1_000);
            IntStream.range(0, 100_000).forEach(id -> house.upsert(table, 1, id, text));
            house.pin("shop.wide", table, null, 1);
            assertThat(house.rows("SELECT sum(length(text)) FROM wide")).containsExactly("[100000000]");
            assertThat(house.failure("SELECT length(list(i)) FROM range(50000000) t(i)")
                            .code())
                    .isEqualTo(ErrorCode.MEMORY_LIMIT_EXCEEDED);
            assertThat(house.rows("SELECT count(*) FROM wide")).containsExactly("[100000]");
        }
    }

    @Test
    void queuesThenRefusesAndCanAlwaysBeInspectedAndCancelled() throws Exception {
        try (House house = new House(directory, SqlLimits.DEFAULT.withConcurrency(1, 3))) {
            Future<List<String>> endless = start(house, "first", ENDLESS);
            awaitState(house, "first", "running");
            Future<List<String>> queued = start(house, "second", "SELECT 2");
            awaitState(house, "second", "waiting");
            assertThatThrownBy(start(house, "first", "SELECT 1")::get).hasMessageContaining("id first is running");
            assertThatThrownBy(() -> house.sql.cancel(new Principal("other", "default"), "first"))
                    .hasMessageContaining("No query");

            try (Answer last = house.open("SHOW TABLES")) {
                assertThat(last.id()).isNotBlank();
                assertThat(house.failure("SELECT 3").code()).isEqualTo(ErrorCode.TOO_MANY_QUERIES);
                house.rows("CANCEL QUERY 'first'");
            }
            assertThatThrownBy(endless::get).hasMessageContaining("cancelled");
            assertThat(queued.get()).containsExactly("[2]");
        }
    }

    @Test
    void aQueryIsNotShownAsRunningBeforeItHasItsTurn() {
        Request request = new Request("id", House.ADMIN, new Cancellation());
        assertThat(request.row()).contains("waiting");
        request.begins("SYNC", false);
        assertThat(request.row()).contains("running");
        request.begins("SELECT 1", true);
        assertThat(request.row()).contains("waiting");
    }

    @Test
    void aWaitingCommandShowsNoPasswordAndEndsWhenTheServiceCloses() throws Exception {
        Future<List<String>> command;
        try (House house = new House(directory, SqlLimits.DEFAULT)) {
            CountDownLatch waiting = new CountDownLatch(1);
            house.commands = (session, statement, cancellation) -> {
                waiting.countDown();
                cancellation.sleep(Duration.ofHours(1));
                return Result.empty();
            };
            command = start(house, "c", "CREATE SOURCE s FROM POSTGRES 'postgresql://u:hunter2@h/d'");
            waiting.await();
            assertThat(house.rows("SELECT statement FROM sys.queries WHERE id = 'c'"))
                    .containsExactly("[CREATE SOURCE]");
        }
        assertThatThrownBy(command::get).hasMessageContaining("stopping");
    }

    @Test
    void survivesAnyDepthAndRefusesWhatIsTooDeepOrTooLong() throws Exception {
        try (House house = new House(directory, SqlLimits.DEFAULT)) {
            for (int depth : new int[] {100, 480, 990, 50_000}) {
                for (String query : List.of(
                        "SELECT 1" + " * 1".repeat(depth),
                        "SELECT " + "abs(".repeat(depth) + "1" + ")".repeat(depth),
                        "FROM (".repeat(depth) + "SELECT 1" + ")".repeat(depth),
                        "SELECT 1" + " UNION ALL SELECT 1 WHERE false".repeat(depth / 2))) {
                    try {
                        assertThat(start(house, null, query).get()).containsExactly("[1]");
                    } catch (ExecutionException e) {
                        assertThat(e).hasMessageContaining("too deeply");
                        assertThat(depth).isGreaterThan(100);
                    }
                }
            }
            assertThat(house.failure("SELECT 1" + " ".repeat(1 << 20)).code()).isEqualTo(ErrorCode.REQUEST_TOO_LARGE);
        }
    }

    private static Future<List<String>> start(House house, String id, String script) {
        FutureTask<List<String>> task = new FutureTask<>(() -> {
            try (Answer answer = house.sql.execute(House.SHOP, script, id, new Cancellation())) {
                return House.rows(answer.result());
            }
        });
        new Thread(null, task, "client", SqlService.STACK_BYTES).start();
        return task;
    }

    private static void awaitState(House house, String id, String state) throws InterruptedException {
        while (!house.rows("SELECT id, state FROM sys.queries")
                .contains(List.of(id, state).toString())) {
            Thread.sleep(10);
        }
    }
}
