package io.streamhouse.catalog.service.freshness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LagSeriesTest {
    @Test
    void peaksAreThoseOfTheLastSixtySpansOfTenSamples() {
        Random random = new Random(1);
        LagSeries series = new LagSeries();
        List<Long> model = new ArrayList<>();
        assertThat(series.recentPeaks()).isEmpty();
        for (int sample = 0; sample < 1_300; sample++) {
            long lag = random.nextInt(10_000);
            series.add(sample, lag, 1_000);
            model.add(sample % 10 == 0 ? lag : Math.max(lag, model.remove(model.size() - 1)));
            assertThat(series.recentPeaks()).isEqualTo(model.subList(Math.max(0, model.size() - 60), model.size()));
        }
    }
}
