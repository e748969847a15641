package io.streamhouse.sql;

import io.streamhouse.catalog.ErrorCode;
import io.streamhouse.catalog.StreamhouseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** A query's result as a whole Parquet file. Closing it removes the file. */
public record Export(Path file, long rows) implements AutoCloseable {
    private static final long WATCH_MILLIS = 100;

    /** Where DuckDB may write. No query can name a file, so none can read another's export. */
    static Path directory(Path scratch) {
        return scratch.resolve("exports");
    }

    /** Runs a query that has been prepared, and fails once its file passes the limit. */
    static Export of(
            Execution query, Path directory, long limitBytes, Cancellation cancellation, ScheduledExecutorService timer)
            throws IOException {
        Path file = Files.createDirectories(directory)
                .resolve(UUID.randomUUID() + ".parquet")
                .toAbsolutePath();
        Runnable check = () -> {
            if (file.toFile().length() > limitBytes) {
                cancellation.cancel(new StreamhouseException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "The export is larger than the " + (limitBytes >> 20) + " MiB of disk that queries may use",
                        "Export it in parts."));
            }
        };
        ScheduledFuture<?> watch =
                timer.scheduleWithFixedDelay(check, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
        try {
            return new Export(
                    file,
                    query.count(text -> "COPY (SELECT " + selection(query.columns()) + " FROM (" + text + "\n)) TO "
                            + SqlText.string(file.toString())
                            + " (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false)"));
        } catch (RuntimeException e) {
            Files.deleteIfExists(file);
            throw e;
        } finally {
            watch.cancel(false);
        }
    }

    /** DuckDB would write a 128-bit integer, which is what a sum of integers is, as a double. */
    private static String selection(List<Result.Field> columns) {
        StringJoiner selection = new StringJoiner(", ");
        for (int index = 0; index < columns.size(); index++) {
            String type = columns.get(index).type();
            String exact = type.replaceAll("(?<=^| |\\()U?HUGEINT(?=$|[\\[,)])", "DECIMAL(38,0)");
            String column = "#" + (index + 1);
            selection.add((exact.equals(type) ? column : "CAST(" + column + " AS " + exact + ")") + " AS "
                    + SqlText.name(columns.get(index).name()));
        }
        return selection.toString();
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(file);
    }
}
