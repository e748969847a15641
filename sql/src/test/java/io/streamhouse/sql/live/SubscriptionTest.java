package io.streamhouse.sql.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import io.streamhouse.catalog.table.Column;
import io.streamhouse.catalog.table.DataType;
import io.streamhouse.sql.Cancellation;
import io.streamhouse.sql.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class SubscriptionTest {
    private static final int BUDGET = 20 << 20;

    private final Semaphore budget = new Semaphore(BUDGET);
    private List<Integer> rows = List.of();
    private String column = "n";
    private StreamhouseException failure;

    private final LiveQuery query = new LiveQuery() {
        @Override
        public Result run() {
            if (failure != null) {
                throw failure;
            }
            return Result.of(
                    List.of(new Column(1, column, DataType.Primitive.INTEGER)),
                    rows.stream().map(value -> new Object[] {value}).toList());
        }

        @Override
        public boolean mayHaveChanged() {
            return true;
        }
    };

    @Property(tries = 200, seed = "1")
    void theDifferencesAreTheLeastThatKeepACopyEqual(
            @ForAll @Size(max = 8) List<@Size(max = 10) List<@IntRange(max = 4) Integer>> results) {
        rows = List.of();
        List<String> copy = new ArrayList<>();
        try (Subscription subscription = subscribe(budget)) {
            assertThat(next(subscription)).isInstanceOf(Update.Whole.class);
            for (List<Integer> result : results) {
                rows = result;
                if (next(subscription) instanceof Update.Difference difference) {
                    assertThat(Collections.disjoint(difference.added(), difference.removed()))
                            .isTrue();
                    assertThat(difference.added().size() + difference.removed().size())
                            .isPositive();
                    difference
                            .removed()
                            .forEach(row -> assertThat(copy.remove(row)).isTrue());
                    copy.addAll(difference.added());
                }
                assertThat(copy)
                        .containsExactlyInAnyOrderElementsOf(
                                result.stream().map(value -> "[" + value + "]").toList());
            }
        }
        assertThat(budget.availablePermits()).isEqualTo(BUDGET);
    }

    @Example
    void saysOnceThatItIsStalledAndThenThatItIsNot() {
        try (Subscription subscription = subscribe(budget)) {
            next(subscription);
            failure = new StreamhouseException(ErrorCode.TABLE_NOT_READY, "Being copied", "Wait.");
            assertThat(next(subscription)).isEqualTo(new Update.Stalled(failure));
            assertThat(next(subscription)).isEqualTo(new Update.Quiet());
            failure = null;
            assertThat(next(subscription)).isEqualTo(new Update.Difference(List.of(), List.of(), null));
            column = "renamed";
            assertThat(next(subscription)).isInstanceOf(Update.Whole.class);
            failure = new StreamhouseException(ErrorCode.PERMISSION_DENIED, "No longer", "Ask.");
            assertThatThrownBy(() -> next(subscription)).isSameAs(failure);
        }
    }

    @Example
    void refusesWhatItCannotHold() {
        rows = Collections.nCopies(HeldRows.MOST_ROWS + 1, 1);
        assertThatThrownBy(() -> next(subscribe(budget))).hasMessageContaining("may have 100000 rows");
        assertThat(budget.availablePermits()).isEqualTo(BUDGET);
        assertThatThrownBy(() -> next(subscribe(new Semaphore(1_000)))).hasMessageContaining("together are too large");
    }

    private Subscription subscribe(Semaphore bytes) {
        return new Subscription(query, Duration.ZERO, new Cancellation(), bytes);
    }

    /** With no interval and no patience, each call looks once. */
    private static Update next(Subscription subscription) {
        return subscription.next(Arrays::toString, Duration.ZERO);
    }
}
