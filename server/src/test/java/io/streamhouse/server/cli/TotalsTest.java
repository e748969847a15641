package io.streamhouse.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TotalsTest {
    @Test
    void anOrderWithoutItsPaymentOrItsStockBreaksTheInvariant() {
        assertThat(Shop.Totals.of(List.of("2", "10.50", "3", "10.5", "10", "7")).balance())
                .isTrue();
        assertThat(Shop.Totals.of(List.of("2", "10.50", "3", "10.49", "10", "7"))
                        .balance())
                .isFalse();
        assertThat(Shop.Totals.of(List.of("2", "10.50", "3", "10.50", "10", "8"))
                        .balance())
                .isFalse();
    }
}
