package io.streamhouse.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.table.Generation;
import io.streamhouse.sql.live.Update;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class SubscribeTest {
    private static House house;

    @BeforeAll
    static void open(@TempDir Path directory) throws Exception {
        house = new House(directory, SqlLimits.DEFAULT.withConcurrency(1, 3));
    }

    @AfterAll
    static void close() throws Exception {
        house.close();
    }

    @Test
    void runsAgainOnlyWhenATableHasChanged() {
        Generation orders = house.generation(1, "id INTEGER", "state VARCHAR");
        house.upsert(orders, 1, 1, "new");
        house.pin("shop.orders", orders, null, 1);
        // Any run gives another row, so a run that was not needed would show.
        try (Answer answer = subscribe("USE shop; SUBSCRIBE SELECT state, uuid() FROM orders EVERY '50ms'")) {
            assertThat(((Update.Whole) next(answer)).rows())
                    .singleElement()
                    .asString()
                    .startsWith("[new");
            house.pin("shop.orders", orders, null, 2);
            int looks = house.planCalls.get() + 2;
            while (house.planCalls.get() < looks) {
                assertThat(answer.subscription().next(Arrays::toString, Duration.ofMillis(60)))
                        .isEqualTo(new Update.Quiet());
            }
            house.upsert(orders, 3, 1, "paid");
            house.pin("shop.orders", orders, null, 3);
            assertThat(((Update.Difference) next(answer)).added())
                    .singleElement()
                    .asString()
                    .startsWith("[paid");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"now()", "CURRENT_TIMESTAMP", "localtimestamp", "(SELECT max(elapsed_ms) FROM sys.queries)"})
    void followsTheClock(String value) {
        try (Answer answer = subscribe("SUBSCRIBE SELECT " + value + " AS every EVERY '50ms'")) {
            next(answer);
            assertThat(next(answer)).isInstanceOf(Update.Difference.class);
        }
    }

    @Test
    void subscriptionsAreBoundedListedAndCancelledAndHoldUpNoQuery() {
        List<Answer> open = new ArrayList<>();
        try {
            while (open.size() < Requests.MOST_SUBSCRIPTIONS) {
                open.add(subscribe("SUBSCRIBE SELECT 1"));
            }
            open.subList(0, 3).forEach(SubscribeTest::next);
            assertThatThrownBy(() -> subscribe("SUBSCRIBE SELECT 1")).hasMessage("100 live queries are already open");
            assertThat(house.rows("SELECT 2")).containsExactly("[2]");
            assertThat(house.rows("SELECT state, statement FROM sys.queries WHERE id = '"
                            + open.get(0).id() + "'"))
                    .containsExactly("[subscribed, SELECT 1]");
            house.rows("CANCEL QUERY '" + open.get(0).id() + "'");
            assertThatThrownBy(() -> next(open.get(0))).hasMessage("The statement was cancelled");
        } finally {
            open.forEach(Answer::close);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SUBSCRIBE shop.orders | expected a query
            SUBSCRIBE SELECT 1 EVERY 5 | expected a duration in single quotes
            SUBSCRIBE SELECT 1 EVERY 'often' | is not a duration
            SUBSCRIBE SELECT 1 EVERY '1ms' | is too short
            SUBSCRIBE SELECT 1 EVERY '1s' LIMIT 1 | expected the end
            SUBSCRIBE SELECT 1; SELECT 2 | no statement can follow it
            SUBSCRIBE SELECT * FROM nothing | No table
            """)
    void refuses(String script, String message) {
        assertThatThrownBy(() -> {
                    try (Answer answer = subscribe(script)) {
                        next(answer);
                    }
                })
                .hasMessageContaining(message);
    }

    @Test
    void aClientThatTakesNoPushesIsToldWhereToGo() {
        assertThat(house.failure("SUBSCRIBE SELECT 1").code()).isEqualTo(ErrorCode.NOT_SUPPORTED);
    }

    private static Answer subscribe(String script) {
        return house.sql.execute(House.SHOP, script, null, new Cancellation(), true);
    }

    private static Update next(Answer answer) {
        return answer.subscription().next(Arrays::toString, Duration.ofMinutes(1));
    }
}
