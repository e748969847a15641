package io.streamhouse.server.cli;

import io.streamhouse.sql.SqlText;
import java.util.List;
import java.util.Locale;

/**
 * How far the first copy of some tables is.
 *
 * @param totalRows from the source's statistics, so it may be far off
 */
record CopyProgress(int tables, int copyingTables, long copiedRows, long totalRows) {
    private static final int BAR_WIDTH = 24;

    static CopyProgress ofSource(ServerClient client, String source) {
        return of(client.rows(
                "SELECT state, copied_rows, estimated_rows FROM sys.tables WHERE lower(source_name) = lower("
                        + SqlText.string(source) + ")"));
    }

    /** From rows of {@code sys.tables}. */
    static CopyProgress of(List<Row> tables) {
        int copying = 0;
        long copied = 0;
        long total = 0;
        for (Row table : tables) {
            boolean isCopying = table.text("state").equals("copying");
            copying += isCopying ? 1 : 0;
            copied += table.number("copied_rows");
            total += Math.max(table.number("copied_rows"), isCopying ? table.number("estimated_rows") : 0);
        }
        return new CopyProgress(tables.size(), copying, copied, total);
    }

    boolean isDone() {
        return copyingTables == 0;
    }

    int percent() {
        return isDone() ? 100 : (int) Math.min(99, copiedRows * 100 / Math.max(1, totalRows));
    }

    String bar() {
        int filled = percent() * BAR_WIDTH / 100;
        return String.format(
                Locale.ROOT,
                "[%s%s] %2d%%  %,d of about %,d rows, %d of %d tables",
                "#".repeat(filled),
                ".".repeat(BAR_WIDTH - filled),
                percent(),
                copiedRows,
                totalRows,
                tables - copyingTables,
                tables);
    }
}
