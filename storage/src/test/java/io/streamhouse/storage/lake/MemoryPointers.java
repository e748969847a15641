package io.streamhouse.storage.lake;

import io.streamhouse.catalog.tiering.LakePointers;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Pointers in memory. A swap can fail before it takes effect, and after. */
public final class MemoryPointers implements LakePointers {
    private final Map<Long, String> pointers = new HashMap<>();
    private final Faults faults;

    private Runnable afterSwap = () -> {};

    public MemoryPointers(Faults faults) {
        this.faults = faults;
    }

    @Override
    public synchronized String pointer(long lakeId) {
        return pointers.get(lakeId);
    }

    @Override
    public synchronized boolean swapPointer(long lakeId, String expected, String next) {
        if (faults.step()) {
            throw new IllegalStateException("the request was lost");
        }
        boolean swaps = Objects.equals(pointers.get(lakeId), expected);
        if (swaps) {
            pointers.put(lakeId, next);
        }
        if (faults.step()) {
            throw new IllegalStateException("the answer was lost");
        }
        Runnable stall = afterSwap;
        afterSwap = () -> {};
        stall.run();
        return swaps;
    }

    /** Runs this once, after the next swap and before its answer. */
    public synchronized void afterNextSwap(Runnable meanwhile) {
        afterSwap = meanwhile;
    }
}
