package io.streamhouse.benchmarks;

import io.streamhouse.e2e.Streamhouse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Totals from {@code sys.maintenance}. */
record Cost(long runs, long bytes, long files, long millis) {
    static final String COMMITS = "task = 'commit'";

    static Cost read(Streamhouse streamhouse, String condition) {
        List<@Nullable String> totals = streamhouse
                .sql(
                        "SELECT sum(runs), sum(bytes_written), sum(files_written), sum(time_ms) FROM sys.maintenance WHERE "
                                + condition)
                .rows()
                .get(0);
        long[] numbers = totals.stream()
                .mapToLong(total -> total == null ? 0 : Long.parseLong(total))
                .toArray();
        return new Cost(numbers[0], numbers[1], numbers[2], numbers[3]);
    }

    Cost since(Cost earlier) {
        return new Cost(runs - earlier.runs, bytes - earlier.bytes, files - earlier.files, millis - earlier.millis);
    }
}
