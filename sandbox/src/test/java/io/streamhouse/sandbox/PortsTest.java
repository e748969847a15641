package io.streamhouse.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PortsTest {
    @Test
    void givesNoPortTwiceThoughNobodyHasBoundIt() {
        int[] given = IntStream.generate(() -> Ports.freeRange(20))
                .limit(60)
                .flatMap(first -> IntStream.range(first, first + 20))
                .toArray();

        assertThat(IntStream.of(given).distinct().count()).isEqualTo(given.length);
    }
}
