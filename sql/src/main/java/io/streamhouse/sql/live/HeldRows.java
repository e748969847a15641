package io.streamhouse.sql.live;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** One result in memory, within its own limits and a budget that all subscriptions share. */
final class HeldRows implements AutoCloseable {
    static final int MOST_ROWS = 100_000;
    static final int MOST_CHARACTERS = 16 << 20;

    /** A string's header and the references to it. */
    private static final int BYTES_PER_ROW = 64;

    private final Semaphore budgetBytes;
    private final List<String> rows = new ArrayList<>();
    private long characters;
    private int takenBytes;

    HeldRows(Semaphore budgetBytes) {
        this.budgetBytes = budgetBytes;
    }

    void add(String row) {
        characters += row.length();
        if (rows.size() == MOST_ROWS || characters > MOST_CHARACTERS) {
            throw new StreamhouseException(
                    ErrorCode.REQUEST_TOO_LARGE,
                    "The result of a live query may have " + MOST_ROWS + " rows and " + (MOST_CHARACTERS >> 20)
                            + " MiB, and this one has more",
                    "Aggregate, filter or LIMIT it. A sink sends every change of a large table.");
        }
        int bytes = BYTES_PER_ROW + row.length();
        if (!budgetBytes.tryAcquire(bytes)) {
            throw new StreamhouseException(
                    ErrorCode.MEMORY_LIMIT_EXCEEDED,
                    "The results of all live queries together are too large",
                    "Ask for fewer rows, or end another subscription.");
        }
        takenBytes += bytes;
        rows.add(row);
    }

    List<String> rows() {
        return rows;
    }

    /** As multisets, in this result's order. */
    List<String> without(HeldRows other) {
        Map<String, Integer> counts = new HashMap<>();
        other.rows.forEach(row -> counts.merge(row, 1, Integer::sum));
        List<String> left = new ArrayList<>();
        for (String row : rows) {
            if (counts.merge(row, -1, Integer::sum) < 0) {
                left.add(row);
            }
        }
        return left;
    }

    @Override
    public void close() {
        budgetBytes.release(takenBytes);
        takenBytes = 0;
    }
}
