package io.streamhouse.catalog.service.store;

import io.streamhouse.catalog.cut.Cut;
import io.streamhouse.catalog.cut.TableCut;
import io.streamhouse.catalog.cut.TablePoint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A source's recent cuts, oldest first, ever sparser with age. It tells until when a lake snapshot was the whole truth,
 * and offers older cuts to queries that allow them. Immutable.
 */
public final class CutHistory {
    public static final CutHistory EMPTY = new CutHistory(List.of());

    static final int LIMIT = 512;
    /** Thinning leaves no gap wider than this part of its age, so a lag read from here is at most that much too long. */
    private static final int AGE_PER_GAP = 8;

    private final List<Cut> cuts;

    private CutHistory(List<Cut> cuts) {
        this.cuts = cuts;
    }

    public List<Cut> cuts() {
        return cuts;
    }

    /** Adds the newest cut, or replaces it if it has the same sequence. */
    public CutHistory with(Cut newest) {
        List<Cut> next = new ArrayList<>(cuts.size() < LIMIT ? cuts : thinned(newest.timeMicros()));
        if (!next.isEmpty() && next.get(next.size() - 1).sequence() == newest.sequence()) {
            next.remove(next.size() - 1);
        }
        next.add(newest);
        return new CutHistory(Collections.unmodifiableList(next));
    }

    private List<Cut> thinned(long nowMicros) {
        List<Cut> kept = new ArrayList<>(List.of(cuts.get(0)));
        for (int index = 1; index < cuts.size() - 1; index++) {
            long after = cuts.get(index + 1).timeMicros();
            if (after - kept.get(kept.size() - 1).timeMicros() > (nowMicros - after) / AGE_PER_GAP) {
                kept.add(cuts.get(index));
            }
        }
        kept.add(cuts.get(cuts.size() - 1));
        return kept.subList(Math.max(0, kept.size() - LIMIT + 1), kept.size());
    }

    /** The latest time at which the table is known to have had the rows that it had at the given cut. */
    public long unchangedUntilMicros(long tableId, TableCut since) {
        // From that cut on, the table first stands still and then never comes back.
        int low = 0;
        int high = cuts.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            Cut cut = cuts.get(middle);
            TablePoint point = cut.tables().get(tableId);
            if (cut.sequence() <= since.sequence() || (point != null && since.reaches(point))) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low == 0
                ? since.timeMicros()
                : Math.max(since.timeMicros(), cuts.get(low - 1).timeMicros());
    }
}
