package io.streamhouse.catalog.service.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CutHistoryTest {
    private static final long TABLE = 1;

    @Property(seed = "11", tries = 30)
    void staysSmallAndNeverUnderstatesALag(@ForAll long seed) {
        Random random = new Random(seed);
        List<Cut> all = new ArrayList<>();
        CutHistory history = CutHistory.EMPTY;
        long offset = 0;
        long now = 0;
        for (int sequence = 1; sequence <= 3000; sequence++) {
            offset += random.nextInt(40) == 0 ? 1 : 0;
            now += 1 + random.nextInt(200);
            all.add(new Cut(sequence, sequence, now, Map.of(TABLE, new TablePoint(1, offset, List.of()))));
            history = history.with(all.get(all.size() - 1));
            assertThat(history.cuts().size()).isLessThanOrEqualTo(CutHistory.LIMIT);
        }
        for (int count = 0; count < 50; count++) {
            TableCut since = all.get(random.nextInt(all.size())).of(TABLE);
            long exact = all.stream()
                    .filter(cut -> since.reaches(cut.tables().get(TABLE)))
                    .mapToLong(Cut::timeMicros)
                    .max()
                    .orElseThrow();
            assertThat(now - history.unchangedUntilMicros(TABLE, since))
                    .isBetween(now - exact, (now - exact) * 9 / 8 + 1);
        }
    }
}
